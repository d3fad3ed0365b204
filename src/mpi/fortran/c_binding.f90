! Generated from the C header by scripts/fortran_bindings.py; `make bindings` updates it.
!
! The raw layer gives nbor_mpi.h by the conventions of nbor_c, so nbor_mpi_NAME is nbor_c_mpi_NAME.
! The calls that take a communicator are here in their _f form, which takes comm%mpi_val.
module nbor_c_mpi
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int32_t, c_int64_t, c_null_ptr, c_ptr
  use nbor_c, only: nbor_c_options, nbor_c_system
  implicit none
  private :: c_double, c_int, c_int32_t, c_int64_t, c_null_ptr, c_ptr, nbor_c_options, nbor_c_system

  integer(c_int32_t), parameter :: NBOR_MPI_ERROR = 100
  integer(c_int32_t), parameter :: NBOR_MPI_KEEP_CUTS = 0
  integer(c_int32_t), parameter :: NBOR_MPI_BY_COUNT = 1
  integer(c_int32_t), parameter :: NBOR_MPI_BY_LENGTH = 2
  integer(c_int32_t), parameter :: NBOR_MPI_F64 = 0
  integer(c_int32_t), parameter :: NBOR_MPI_F32 = 1
  integer(c_int32_t), parameter :: NBOR_MPI_I32 = 2
  integer(c_int32_t), parameter :: NBOR_MPI_I64 = 3
  integer(c_int32_t), parameter :: NBOR_MPI_BYTES = 4
  integer(c_int32_t), parameter :: NBOR_MPI_PLAIN = 0
  integer(c_int32_t), parameter :: NBOR_MPI_POSITION = 1
  integer(c_int32_t), parameter :: NBOR_MPI_IMAGE = 2
  integer(c_int32_t), parameter :: NBOR_MPI_ASK = 0
  integer(c_int32_t), parameter :: NBOR_MPI_STAGED = 1
  integer(c_int32_t), parameter :: NBOR_MPI_DIRECT = 2

  type, bind(c), public :: nbor_c_mpi_options
    integer(c_int64_t) :: struct_size = 80
    integer(c_int32_t) :: backend = 0
    integer(c_int32_t) :: threads = 0
    type(c_ptr) :: stream = c_null_ptr
    integer(c_int32_t) :: gpu = 0
    integer(c_int32_t) :: gpu_transport = 0
    integer(c_int32_t) :: grid(3) = 0
    integer(c_int32_t) :: defer_errors = 0
    real(c_double) :: corner(3) = 0
    integer(c_int64_t) :: max_message_bytes = 0
  end type

  type, bind(c), public :: nbor_c_mpi_array
    integer(c_int64_t) :: struct_size = 56
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: stride = 0
    integer(c_int64_t) :: capacity = 0
    integer(c_int32_t) :: memory = 0
    integer(c_int32_t) :: type = 0
    integer(c_int32_t) :: components = 0
    integer(c_int32_t) :: kind = 0
    integer(c_int32_t) :: first_axis = 0
    integer(c_int32_t) :: reserved = 0
  end type

  type, bind(c), public :: nbor_c_mpi_share
    integer(c_int64_t) :: struct_size = 40
    integer(c_int32_t) :: node_rank = 0
    integer(c_int32_t) :: node_ranks = 0
    integer(c_int32_t) :: gpus = 0
    integer(c_int32_t) :: gpu_ranks = 0
    integer(c_int64_t) :: host_bytes = 0
    integer(c_int64_t) :: device_bytes = 0
  end type

  type, bind(c), public :: nbor_c_mpi_statistics
    integer(c_int64_t) :: struct_size = 216
    integer(c_int32_t) :: grid(3) = 0
    integer(c_int32_t) :: coordinates(3) = 0
    ! axes(:, 1) is what C calls axes[0].
    real(c_double) :: axes(3, 3) = 0
    real(c_double) :: lower(3) = 0
    real(c_double) :: upper(3) = 0
    integer(c_int64_t) :: count = 0
    integer(c_int64_t) :: largest_count = 0
    integer(c_int64_t) :: departures = 0
    integer(c_int64_t) :: ghost_count = 0
    integer(c_int64_t) :: neighbors = 0
    integer(c_int64_t) :: messages = 0
    integer(c_int64_t) :: bytes = 0
    integer(c_int64_t) :: reductions = 0
  end type

  interface
    subroutine nbor_c_mpi_free(mpi) bind(c, name='nbor_mpi_free')
      import
      type(c_ptr), value :: mpi
    end subroutine

    function nbor_c_mpi_check(mpi, context, system, stale) bind(c, name='nbor_mpi_check')
      import
      type(c_ptr), value :: mpi
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), intent(inout) :: stale
      integer(c_int32_t) :: nbor_c_mpi_check
    end function

    function nbor_c_mpi_agree(mpi, status, message) bind(c, name='nbor_mpi_agree')
      import
      type(c_ptr), value :: mpi
      integer(c_int32_t), value :: status
      type(c_ptr), value :: message
      integer(c_int32_t) :: nbor_c_mpi_agree
    end function

    function nbor_c_mpi_plan_migration(mpi, system, cuts, count) &
        bind(c, name='nbor_mpi_plan_migration')
      import
      type(c_ptr), value :: mpi
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), value :: cuts
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: nbor_c_mpi_plan_migration
    end function

    function nbor_c_mpi_migrate(mpi, arrays, array_count) bind(c, name='nbor_mpi_migrate')
      import
      type(c_ptr), value :: mpi
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_mpi_array), intent(in), target :: arrays(*)
      integer(c_int32_t), value :: array_count
      integer(c_int32_t) :: nbor_c_mpi_migrate
    end function

    function nbor_c_mpi_plan_ghosts(mpi, system, range, ghost_count) &
        bind(c, name='nbor_mpi_plan_ghosts')
      import
      type(c_ptr), value :: mpi
      type(nbor_c_system), intent(in) :: system
      real(c_double), value :: range
      integer(c_int64_t), intent(inout) :: ghost_count
      integer(c_int32_t) :: nbor_c_mpi_plan_ghosts
    end function

    function nbor_c_mpi_forward(mpi, system, arrays, array_count) bind(c, name='nbor_mpi_forward')
      import
      type(c_ptr), value :: mpi
      type(nbor_c_system), intent(in), optional :: system
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_mpi_array), intent(in), target :: arrays(*)
      integer(c_int32_t), value :: array_count
      integer(c_int32_t) :: nbor_c_mpi_forward
    end function

    function nbor_c_mpi_reverse(mpi, arrays, array_count) bind(c, name='nbor_mpi_reverse')
      import
      type(c_ptr), value :: mpi
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_mpi_array), intent(in), target :: arrays(*)
      integer(c_int32_t), value :: array_count
      integer(c_int32_t) :: nbor_c_mpi_reverse
    end function

    function nbor_c_mpi_get_statistics(mpi, statistics) bind(c, name='nbor_mpi_get_statistics')
      import
      type(c_ptr), value :: mpi
      type(nbor_c_mpi_statistics), intent(inout) :: statistics
      integer(c_int32_t) :: nbor_c_mpi_get_statistics
    end function

    function nbor_c_mpi_last_error() bind(c, name='nbor_mpi_last_error')
      import
      type(c_ptr) :: nbor_c_mpi_last_error
    end function

    function nbor_c_mpi_share_node_f(comm, options, share) bind(c, name='nbor_mpi_share_node_f')
      import
      integer(c_int), value :: comm
      type(nbor_c_options), intent(inout) :: options
      type(nbor_c_mpi_share), intent(inout), optional :: share
      integer(c_int32_t) :: nbor_c_mpi_share_node_f
    end function

    function nbor_c_mpi_init_f(comm, options, mpi) bind(c, name='nbor_mpi_init_f')
      import
      integer(c_int), value :: comm
      type(nbor_c_mpi_options), intent(in), optional :: options
      type(c_ptr), intent(out) :: mpi
      integer(c_int32_t) :: nbor_c_mpi_init_f
    end function
  end interface
end module
