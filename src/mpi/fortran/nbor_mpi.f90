! This module gives nbor_mpi.h to programs that use mpi_f08. docs/mpi.md is the manual.
!
!     call mpi%init(MPI_COMM_WORLD)
!     call mpi%plan_migration(nbor_system(x(:, :n), cell, periodic), n)
!     ... grow x and v to n ...
!     call mpi%migrate([nbor_mpi_array(x, NBOR_MPI_POSITION), nbor_mpi_array(v)])
!     call mpi%plan_ghosts(nbor_system(x(:, :n), cell, periodic), cutoff + skin, ghosts)
!     ... grow x to n + ghosts ...
!     system = nbor_system(x(:, :n + ghosts), cell, periodic, ghost_count=ghosts)
!     call mpi%forward([nbor_mpi_array(x, NBOR_MPI_POSITION)], system)
!
! The arrays need the TARGET attribute. Without stat, an error stops every rank.
module nbor_mpi
  use, intrinsic :: iso_c_binding
  use mpi_f08, only: MPI_Comm
  use nbor, only: nbor_context, nbor_options, nbor_system
  use nbor_c, only: NBOR_OK, nbor_c_options
  use nbor_c_mpi, nbor_mpi_options => nbor_c_mpi_options, nbor_mpi_share => nbor_c_mpi_share, &
                  nbor_mpi_statistics => nbor_c_mpi_statistics
  use nbor_errors, only: fail, from_c_string
  use nbor_mpi_arrays, only: nbor_mpi_array
  use nbor_systems, only: is_rejected, report_on
  implicit none
  private
  public :: nbor_mpi_array, nbor_mpi_options, nbor_mpi_share, nbor_mpi_statistics
  public :: nbor_mpi_share_node
  public :: NBOR_MPI_ERROR, NBOR_MPI_KEEP_CUTS, NBOR_MPI_BY_COUNT, NBOR_MPI_BY_LENGTH
  public :: NBOR_MPI_F64, NBOR_MPI_F32, NBOR_MPI_I32, NBOR_MPI_I64, NBOR_MPI_BYTES
  public :: NBOR_MPI_PLAIN, NBOR_MPI_POSITION, NBOR_MPI_IMAGE
  public :: NBOR_MPI_ASK, NBOR_MPI_STAGED, NBOR_MPI_DIRECT

  ! Like an MPI handle it has no finalizer, since freeing is collective, and a copy is an alias.
  type, public :: nbor_mpi_context
    private
    type(c_ptr) :: address = c_null_ptr
    logical :: defers_errors = .false.
  contains
    procedure :: init, free, handle, check, agree, get_statistics
    procedure :: plan_migration, migrate, plan_ghosts, forward, reverse
  end type

contains

  subroutine nbor_mpi_share_node(comm, options, share, stat, errmsg)
    type(MPI_Comm), intent(in) :: comm
    type(nbor_options), intent(inout) :: options
    type(nbor_mpi_share), intent(out), optional :: share
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_options) :: c

    c = nbor_c_options(backend=options%backend, gpu=options%gpu, max_bytes=options%max_bytes)
    call report(nbor_c_mpi_share_node_f(comm%mpi_val, c, share), stat, errmsg)
    options%gpu = c%gpu
    options%max_bytes = c%max_bytes
  end subroutine

  subroutine init(self, comm, options, stat, errmsg)
    class(nbor_mpi_context), intent(inout) :: self
    type(MPI_Comm), intent(in) :: comm
    type(nbor_mpi_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg

    call self%free()
    self%defers_errors = .false.
    if (present(options)) self%defers_errors = options%defer_errors /= 0
    call report(nbor_c_mpi_init_f(comm%mpi_val, options, self%address), stat, errmsg)
  end subroutine

  subroutine free(self)
    class(nbor_mpi_context), intent(inout) :: self

    call nbor_c_mpi_free(self%address)
    self%address = c_null_ptr
  end subroutine

  ! Returns the C handle, for calls to the raw layer or from C.
  type(c_ptr) function handle(self)
    class(nbor_mpi_context), intent(in) :: self
    handle = self%address
  end function

  ! After a failure stale is true.
  subroutine check(self, context, system, stale, stat, errmsg)
    class(nbor_mpi_context), intent(inout) :: self
    class(nbor_context), intent(inout) :: context
    type(nbor_system), intent(in) :: system
    logical, intent(out) :: stale
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: flag

    flag = 1
    if (is_rejected(system)) then
      call report(share_fault(self, system), stat, errmsg)
    else
      call report(nbor_c_mpi_check(self%address, context%handle(), system%c, flag), stat, errmsg)
    end if
    stale = flag /= 0
  end subroutine

  ! Takes this rank's stat and errmsg, and leaves those of the lowest rank that failed.
  subroutine agree(self, stat, errmsg)
    class(nbor_mpi_context), intent(inout) :: self
    integer, intent(inout) :: stat
    character(len=*), intent(inout) :: errmsg
    character(kind=c_char, len=len(errmsg) + 1), target :: message
    integer(c_int32_t) :: agreed

    message = c_null_char
    if (stat /= NBOR_OK) message = trim(errmsg)//c_null_char
    agreed = nbor_c_mpi_agree(self%address, stat, c_loc(message))
    call report(agreed, stat, errmsg)
  end subroutine

  subroutine get_statistics(self, statistics, stat, errmsg)
    class(nbor_mpi_context), intent(in) :: self
    type(nbor_mpi_statistics), intent(out) :: statistics
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_mpi_get_statistics(self%address, statistics), stat, errmsg)
  end subroutine

  ! After a failure count is the system's.
  subroutine plan_migration(self, system, count, cuts, stat, errmsg)
    class(nbor_mpi_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    ! It is not intent(out), because the same call often uses it to describe the system.
    integer, intent(inout) :: count
    integer, intent(in), optional :: cuts
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: rule
    integer(c_int64_t) :: planned

    rule = NBOR_MPI_KEEP_CUTS
    if (present(cuts)) rule = cuts
    planned = system%c%count
    if (is_rejected(system)) then
      call report(share_fault(self, system), stat, errmsg)
    else
      call report(nbor_c_mpi_plan_migration(self%address, system%c, rule, planned), stat, errmsg)
    end if
    count = int(planned)
  end subroutine

  subroutine migrate(self, arrays, stat, errmsg)
    class(nbor_mpi_context), intent(inout) :: self
    type(nbor_mpi_array), intent(in), target :: arrays(:) ! nbor_c_reorder explains target.
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_mpi_migrate(self%address, [arrays%c], size(arrays)), stat, errmsg)
  end subroutine

  ! After a failure ghost_count is the system's.
  subroutine plan_ghosts(self, system, range, ghost_count, stat, errmsg)
    class(nbor_mpi_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    real(c_double), intent(in) :: range
    integer, intent(inout) :: ghost_count
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: planned

    planned = system%c%ghost_count
    if (is_rejected(system)) then
      call report(share_fault(self, system), stat, errmsg)
    else
      call report(nbor_c_mpi_plan_ghosts(self%address, system%c, range, planned), stat, errmsg)
    end if
    ghost_count = int(planned)
  end subroutine

  subroutine forward(self, arrays, system, stat, errmsg)
    class(nbor_mpi_context), intent(inout) :: self
    type(nbor_mpi_array), intent(in), target :: arrays(:) ! nbor_c_reorder explains target.
    type(nbor_system), intent(in), optional :: system
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status

    if (.not. present(system)) then
      status = nbor_c_mpi_forward(self%address, arrays=[arrays%c], array_count=size(arrays))
    else if (is_rejected(system) .and. .not. self%defers_errors) then
      status = share_fault(self, system)
    else
      ! With deferred errors the neighbors wait here, and C refuses a rejected system later.
      status = nbor_c_mpi_forward(self%address, system%c, [arrays%c], size(arrays))
    end if
    call report(status, stat, errmsg)
  end subroutine

  subroutine reverse(self, arrays, stat, errmsg)
    class(nbor_mpi_context), intent(inout) :: self
    type(nbor_mpi_array), intent(in), target :: arrays(:) ! nbor_c_reorder explains target.
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_mpi_reverse(self%address, [arrays%c], size(arrays)), stat, errmsg)
  end subroutine

  ! Only this rank knows why its system was rejected. An agreement meets the others in whichever
  ! call they make, and tells them.
  integer(c_int32_t) function share_fault(self, system) result(status)
    class(nbor_mpi_context), intent(in) :: self
    type(nbor_system), intent(in) :: system
    character(kind=c_char, len=512), target :: message
    integer :: own

    call report_on(system, NBOR_OK, own, message(:len(message) - 1))
    message = trim(message(:len(message) - 1))//c_null_char
    status = nbor_c_mpi_agree(self%address, own, c_loc(message))
  end function

  subroutine report(status, stat, errmsg)
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    character(len=:), allocatable :: message

    if (present(stat)) stat = status
    if (status == NBOR_OK) return
    call from_c_string(nbor_c_mpi_last_error(), message)
    call fail(status, message, stat, errmsg)
  end subroutine
end module
