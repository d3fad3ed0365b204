! nbor_mpi_array(x) describes a per-particle array x(n) or x(components, n) without copying it.
module nbor_mpi_arrays
  use, intrinsic :: iso_c_binding
  use nbor_array_views
  use nbor_c_mpi
  implicit none
  private

  type, public :: nbor_mpi_array
    type(nbor_c_mpi_array) :: c
  end type

  interface nbor_mpi_array
    module procedure of_vector_f32, of_vector_f64, of_vector_i32, of_vector_i64
    module procedure of_matrix_f32, of_matrix_f64, of_matrix_i32, of_matrix_i64
  end interface

contains

  function of_vector_f32(x, kind, first_axis, memory) result(array)
    real(c_float), pointer, intent(in) :: x(:)
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory
    type(nbor_mpi_array) :: array
    array = of_view(view_of(x), 1, NBOR_MPI_F32, kind, first_axis, memory)
  end function

  function of_vector_f64(x, kind, first_axis, memory) result(array)
    real(c_double), pointer, intent(in) :: x(:)
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory
    type(nbor_mpi_array) :: array
    array = of_view(view_of(x), 1, NBOR_MPI_F64, kind, first_axis, memory)
  end function

  function of_vector_i32(x, kind, first_axis, memory) result(array)
    integer(c_int32_t), pointer, intent(in) :: x(:)
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory
    type(nbor_mpi_array) :: array
    array = of_view(view_of(x), 1, NBOR_MPI_I32, kind, first_axis, memory)
  end function

  function of_vector_i64(x, kind, first_axis, memory) result(array)
    integer(c_int64_t), pointer, intent(in) :: x(:)
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory
    type(nbor_mpi_array) :: array
    array = of_view(view_of(x), 1, NBOR_MPI_I64, kind, first_axis, memory)
  end function

  function of_matrix_f32(x, kind, first_axis, memory) result(array)
    real(c_float), pointer, intent(in) :: x(:, :)
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory
    type(nbor_mpi_array) :: array
    array = of_view(view_of(x), 2, NBOR_MPI_F32, kind, first_axis, memory)
  end function

  function of_matrix_f64(x, kind, first_axis, memory) result(array)
    real(c_double), pointer, intent(in) :: x(:, :)
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory
    type(nbor_mpi_array) :: array
    array = of_view(view_of(x), 2, NBOR_MPI_F64, kind, first_axis, memory)
  end function

  function of_matrix_i32(x, kind, first_axis, memory) result(array)
    integer(c_int32_t), pointer, intent(in) :: x(:, :)
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory
    type(nbor_mpi_array) :: array
    array = of_view(view_of(x), 2, NBOR_MPI_I32, kind, first_axis, memory)
  end function

  function of_matrix_i64(x, kind, first_axis, memory) result(array)
    integer(c_int64_t), pointer, intent(in) :: x(:, :)
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory
    type(nbor_mpi_array) :: array
    array = of_view(view_of(x), 2, NBOR_MPI_I64, kind, first_axis, memory)
  end function

  ! first_axis counts from 1 here.
  type(nbor_mpi_array) function of_view(view, particle_dim, type, kind, first_axis, memory)
    type(array_view), intent(in) :: view
    integer, intent(in) :: particle_dim
    integer(c_int32_t), intent(in) :: type
    integer(c_int32_t), intent(in), optional :: kind, first_axis, memory

    associate (c => of_view%c)
      c = nbor_c_mpi_array(data=view%first, type=type, components=1)
      c%capacity = view%extent(particle_dim)
      if (c%capacity > 1) c%stride = view%stride(particle_dim)
      if (particle_dim == 2) then
        c%components = int(view%extent(1), c_int32_t)
        ! The library refuses this stride on all ranks, where stopping here would leave them waiting.
        if (view%stride(1) /= view%element_bytes .or. c%components == 0) c%stride = -1
      end if
      if (view%may_be_misplaced) c%stride = -1
      if (present(kind)) c%kind = kind
      if (present(first_axis)) c%first_axis = first_axis - 1
      if (present(memory)) c%memory = memory
    end associate
  end function
end module
