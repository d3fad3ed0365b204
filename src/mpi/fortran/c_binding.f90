! The raw layer: nbor_mpi.h through iso_c_binding, by the conventions of nbor_c. nbor_mpi_NAME is
! nbor_c_mpi_NAME. The calls that take a communicator are here in their _f form, for comm%mpi_val.
module nbor_c_mpi
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int32_t, c_int64_t, c_null_ptr, c_ptr
  use nbor_c, only: nbor_c_options, nbor_c_system
  implicit none
  private :: c_double, c_int, c_int32_t, c_int64_t, c_null_ptr, c_ptr, nbor_c_options, nbor_c_system

  integer(c_int32_t), parameter :: NBOR_MPI_ERROR = 100
  integer(c_int32_t), parameter :: NBOR_MPI_KEEP_CUTS = 0, NBOR_MPI_BY_COUNT = 1, &
      NBOR_MPI_BY_LENGTH = 2
  integer(c_int32_t), parameter :: NBOR_MPI_F64 = 0, NBOR_MPI_F32 = 1, NBOR_MPI_I32 = 2, &
      NBOR_MPI_I64 = 3, NBOR_MPI_BYTES = 4
  integer(c_int32_t), parameter :: NBOR_MPI_PLAIN = 0, NBOR_MPI_POSITION = 1, NBOR_MPI_IMAGE = 2
  integer(c_int32_t), parameter :: NBOR_MPI_ASK = 0, NBOR_MPI_STAGED = 1, NBOR_MPI_DIRECT = 2

  type, bind(c) :: nbor_c_mpi_options
    integer(c_int64_t) :: struct_size = 80
    integer(c_int32_t) :: backend = 0, threads = 0
    type(c_ptr) :: stream = c_null_ptr
    integer(c_int32_t) :: gpu = 0, gpu_transport = 0, grid(3) = 0, defer_errors = 0
    real(c_double) :: corner(3) = 0
    integer(c_int64_t) :: max_message_bytes = 0
  end type

  type, bind(c) :: nbor_c_mpi_array
    integer(c_int64_t) :: struct_size = 56
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: stride = 0, capacity = 0
    integer(c_int32_t) :: memory = 0, type = 0, components = 0, kind = 0, first_axis = 0
    integer(c_int32_t) :: reserved = 0
  end type

  type, bind(c) :: nbor_c_mpi_share
    integer(c_int64_t) :: struct_size = 40
    integer(c_int32_t) :: node_rank = 0, node_ranks = 0, gpus = 0, gpu_ranks = 0
    integer(c_int64_t) :: host_bytes = 0, device_bytes = 0
  end type

  type, bind(c) :: nbor_c_mpi_statistics
    integer(c_int64_t) :: struct_size = 216
    integer(c_int32_t) :: grid(3) = 0, coordinates(3) = 0
    real(c_double) :: axes(3, 3) = 0 ! axes(:, 1) is what C calls axes[0]
    real(c_double) :: lower(3) = 0, upper(3) = 0
    integer(c_int64_t) :: count = 0, largest_count = 0, departures = 0
    integer(c_int64_t) :: ghost_count = 0, neighbors = 0
    integer(c_int64_t) :: messages = 0, bytes = 0, reductions = 0
  end type

  interface
    function nbor_c_mpi_share_node_f(comm, options, share) &
        bind(c, name='nbor_mpi_share_node_f') result(status)
      import
      integer(c_int), value :: comm
      type(nbor_c_options), intent(inout) :: options
      type(nbor_c_mpi_share), intent(inout), optional :: share
      integer(c_int32_t) :: status
    end function

    function nbor_c_mpi_init_f(comm, options, mpi) &
        bind(c, name='nbor_mpi_init_f') result(status)
      import
      integer(c_int), value :: comm
      type(nbor_c_mpi_options), intent(in), optional :: options
      type(c_ptr), intent(out) :: mpi
      integer(c_int32_t) :: status
    end function

    subroutine nbor_c_mpi_free(mpi) bind(c, name='nbor_mpi_free')
      import
      type(c_ptr), value :: mpi
    end subroutine

    function nbor_c_mpi_check(mpi, context, system, stale) &
        bind(c, name='nbor_mpi_check') result(status)
      import
      type(c_ptr), value :: mpi, context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), intent(inout) :: stale
      integer(c_int32_t) :: status
    end function

    function nbor_c_mpi_agree(mpi, status, message) &
        bind(c, name='nbor_mpi_agree') result(agreed)
      import
      type(c_ptr), value :: mpi
      integer(c_int32_t), value :: status
      type(c_ptr), value :: message
      integer(c_int32_t) :: agreed
    end function

    function nbor_c_mpi_plan_migration(mpi, system, cuts, count) &
        bind(c, name='nbor_mpi_plan_migration') result(status)
      import
      type(c_ptr), value :: mpi
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), value :: cuts
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: status
    end function

    function nbor_c_mpi_migrate(mpi, arrays, array_count) &
        bind(c, name='nbor_mpi_migrate') result(status)
      import
      type(c_ptr), value :: mpi
      type(nbor_c_mpi_array), intent(in), target :: arrays(*) ! see nbor_c_reorder
      integer(c_int32_t), value :: array_count
      integer(c_int32_t) :: status
    end function

    function nbor_c_mpi_plan_ghosts(mpi, system, range, ghost_count) &
        bind(c, name='nbor_mpi_plan_ghosts') result(status)
      import
      type(c_ptr), value :: mpi
      type(nbor_c_system), intent(in) :: system
      real(c_double), value :: range
      integer(c_int64_t), intent(inout) :: ghost_count
      integer(c_int32_t) :: status
    end function

    function nbor_c_mpi_forward(mpi, system, arrays, array_count) &
        bind(c, name='nbor_mpi_forward') result(status)
      import
      type(c_ptr), value :: mpi
      type(nbor_c_system), intent(in), optional :: system
      type(nbor_c_mpi_array), intent(in), target :: arrays(*) ! see nbor_c_reorder
      integer(c_int32_t), value :: array_count
      integer(c_int32_t) :: status
    end function

    function nbor_c_mpi_reverse(mpi, arrays, array_count) &
        bind(c, name='nbor_mpi_reverse') result(status)
      import
      type(c_ptr), value :: mpi
      type(nbor_c_mpi_array), intent(in), target :: arrays(*) ! see nbor_c_reorder
      integer(c_int32_t), value :: array_count
      integer(c_int32_t) :: status
    end function

    function nbor_c_mpi_get_statistics(mpi, statistics) &
        bind(c, name='nbor_mpi_get_statistics') result(status)
      import
      type(c_ptr), value :: mpi
      type(nbor_c_mpi_statistics), intent(inout) :: statistics
      integer(c_int32_t) :: status
    end function

    function nbor_c_mpi_last_error() &
        bind(c, name='nbor_mpi_last_error') result(message)
      import
      type(c_ptr) :: message
    end function
  end interface
end module
