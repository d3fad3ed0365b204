! This is the half of nbor_context that never sees particles: its lifetime, options, statistics and
! memory.
module nbor_handles
  use, intrinsic :: iso_c_binding
  use nbor_c
  use nbor_errors
  use nbor_option_sets
  implicit none
  private
  public :: copy_options, keep_tuning

  ! Fortran copies objects in ways that no procedure sees, so a claim records its own address in
  ! home. A copy lies at another address, which shows that it must not free the handle.
  type :: handle_claim
    type(c_ptr) :: handle, home
  end type

  type, public :: handle_owner
    private
    logical :: is_initialized = .false.
    type(handle_claim), allocatable :: claim
    type(nbor_options) :: current
  contains
    generic :: init => init_by_options, init_by_keywords
    procedure :: free, handle, options, set_options, set_cutoff, get_statistics
    procedure :: allocate => allocate_bytes, deallocate => deallocate_bytes, copy, available_bytes
    procedure :: reorder
    procedure, private :: init_by_options, init_by_keywords
    final :: finalize
  end type

contains

  ! On failure the context stays as it was.
  subroutine init_by_options(self, options, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    type(nbor_options), intent(in), target :: options
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(c_ptr) :: address

    if (refuse_table(options, stat, errmsg)) return
    call report(nbor_c_init(to_c(options), address), stat, errmsg)
    if (.not. c_associated(address)) return
    call replace_handle(self, address)
    self%is_initialized = .true.
    self%current = options
  end subroutine

  subroutine init_by_keywords(self, cutoff, skin, pairs, layout, outputs, sorted, backend, &
                              threads, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    real(c_double), intent(in) :: cutoff
    real(c_double), intent(in), optional :: skin
    integer, intent(in), optional :: pairs, layout, outputs, backend, threads
    logical, intent(in), optional :: sorted
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_options) :: options

    options%cutoff = cutoff
    if (present(skin)) options%skin = skin
    if (present(pairs)) options%pairs = pairs
    if (present(layout)) options%layout = layout
    if (present(outputs)) options%outputs = outputs
    if (present(sorted)) options%sorted = sorted
    if (present(backend)) options%backend = backend
    if (present(threads)) options%threads = threads
    call init_by_options(self, options, stat, errmsg)
  end subroutine

  subroutine free(self)
    class(handle_owner), intent(inout) :: self

    call replace_handle(self, c_null_ptr)
    self%is_initialized = .false.
  end subroutine

  impure elemental subroutine finalize(self)
    type(handle_owner), intent(inout) :: self
    call free(self)
  end subroutine

  subroutine copy_options(self, other)
    class(handle_owner), intent(inout) :: self
    class(handle_owner), intent(in) :: other

    call replace_handle(self, c_null_ptr)
    self%is_initialized = other%is_initialized
    self%current = other%current
  end subroutine

  ! Returns the C context, for the raw layer and for C. This object still frees it. A copy of the
  ! object gets its own C context here, at its first use.
  type(c_ptr) function handle(self)
    class(handle_owner), intent(inout), target :: self

    handle = c_null_ptr
    if (owns_handle(self)) then
      handle = self%claim%handle
    else if (self%is_initialized) then
      if (nbor_c_init(to_c(self%current), handle) == NBOR_OK) call replace_handle(self, handle)
    end if
  end function

  logical function owns_handle(self)
    class(handle_owner), intent(in), target :: self

    owns_handle = allocated(self%claim)
    if (owns_handle) owns_handle = c_associated(self%claim%home, c_loc(self%claim))
  end function

  subroutine replace_handle(self, new_handle)
    class(handle_owner), intent(inout), target :: self
    type(c_ptr), intent(in) :: new_handle

    if (owns_handle(self)) call nbor_c_free(self%claim%handle)
    if (allocated(self%claim)) deallocate (self%claim)
    if (.not. c_associated(new_handle)) return
    allocate (self%claim)
    self%claim = handle_claim(new_handle, home=c_loc(self%claim))
  end subroutine

  type(nbor_options) function options(self)
    class(handle_owner), intent(in) :: self
    options = self%current
  end function

  subroutine set_options(self, options, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    type(nbor_options), intent(in), target :: options
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status

    if (refuse_table(options, stat, errmsg)) return
    status = nbor_c_set_options(handle(self), to_c(options))
    if (status == NBOR_OK) self%current = options
    call report(status, stat, errmsg)
  end subroutine

  ! If skin is absent, the present skin stays.
  subroutine set_cutoff(self, cutoff, skin, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    real(c_double), intent(in) :: cutoff
    real(c_double), intent(in), optional :: skin
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_options) :: options

    options = self%current
    options%cutoff = cutoff
    if (present(skin)) options%skin = skin
    call set_options(self, options, stat, errmsg)
  end subroutine

  subroutine keep_tuning(self, tuned)
    class(handle_owner), intent(inout) :: self
    type(nbor_c_options), intent(in) :: tuned

    self%current%cell_size = tuned%cell_size
    self%current%leaf_size = tuned%leaf_size
    self%current%group_size = tuned%group_size
    self%current%block_size = tuned%block_size
  end subroutine

  ! The shape of the table of cutoffs is checked here, because C cannot see it.
  logical function refuse_table(options, stat, errmsg) result(refused)
    type(nbor_options), intent(in) :: options
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg

    refused = .false.
    if (.not. allocated(options%type_cutoffs)) return
    associate (rows => size(options%type_cutoffs, 1), columns => size(options%type_cutoffs, 2))
      refused = rows /= columns
      if (refused) call fail(NBOR_INVALID_ARGUMENT, 'type_cutoffs is '//trim(decimal(rows))// &
                             ' by '//trim(decimal(columns))//'; it must be square', stat, errmsg)
    end associate
  end function

  subroutine get_statistics(self, statistics, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    type(nbor_c_statistics), intent(out) :: statistics
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_get_statistics(handle(self), statistics), stat, errmsg)
  end subroutine

  subroutine allocate_bytes(self, memory, bytes, pointer, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: memory
    integer(c_int64_t), intent(in) :: bytes
    type(c_ptr), intent(out) :: pointer
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_allocate(handle(self), memory, bytes, pointer), stat, errmsg)
  end subroutine

  subroutine deallocate_bytes(self, memory, pointer, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: memory
    type(c_ptr), intent(in) :: pointer
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_deallocate(handle(self), memory, pointer), stat, errmsg)
  end subroutine

  subroutine copy(self, destination_memory, destination, source_memory, source, bytes, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: destination_memory, source_memory
    type(c_ptr), intent(in) :: destination, source
    integer(c_int64_t), intent(in) :: bytes
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_copy(handle(self), destination_memory, destination, source_memory, source, &
                            bytes), stat, errmsg)
  end subroutine

  subroutine available_bytes(self, memory, bytes, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: memory
    integer(c_int64_t), intent(out) :: bytes
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_available_bytes(handle(self), memory, bytes), stat, errmsg)
  end subroutine

  subroutine reorder(self, reordering, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    type(nbor_c_reordering), intent(in), target :: reordering ! nbor_c_reorder explains target.
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_reorder(handle(self), reordering), stat, errmsg)
  end subroutine
end module
