! The half of nbor_context that never sees particles: its life, options, statistics and memory.
module nbor_handles
  use, intrinsic :: iso_c_binding
  use nbor_c
  use nbor_errors
  use nbor_option_sets
  implicit none
  private
  public :: keep_tuning

  type, public :: handle_owner
    private
    type(c_ptr) :: address = c_null_ptr
    type(nbor_options) :: current
  contains
    generic :: init => init_by_options, init_by_keywords
    generic :: assignment(=) => assign
    procedure :: free, handle, options, set_options, set_cutoff, get_statistics
    procedure :: allocate => allocate_bytes, deallocate => deallocate_bytes, copy, available_bytes
    procedure :: reorder
    procedure, private :: init_by_options, init_by_keywords, assign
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
    call nbor_c_free(self%address)
    self%address = address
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

    call nbor_c_free(self%address)
    self%address = c_null_ptr
  end subroutine

  impure elemental subroutine finalize(self)
    type(handle_owner), intent(inout) :: self
    call free(self)
  end subroutine

  ! A copy of the address would be freed twice, so the copy is a new context without a list.
  impure elemental subroutine assign(self, other)
    class(handle_owner), intent(inout) :: self
    class(handle_owner), intent(in) :: other

    if (.not. c_associated(other%address)) then
      call free(self)
    else if (.not. c_associated(self%address, other%address)) then
      call init_by_options(self, other%current)
    end if
  end subroutine

  ! The context for the raw layer and for C. It stays this object's to free.
  type(c_ptr) function handle(self)
    class(handle_owner), intent(in) :: self
    handle = self%address
  end function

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
    status = nbor_c_set_options(self%address, to_c(options))
    if (status == NBOR_OK) self%current = options
    call report(status, stat, errmsg)
  end subroutine

  ! Without skin, the skin stays.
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
    self%current%group_size = tuned%group_size
    self%current%block_size = tuned%block_size
  end subroutine

  ! C cannot see the table's shape.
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
    class(handle_owner), intent(in) :: self
    type(nbor_c_statistics), intent(out) :: statistics
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_get_statistics(self%address, statistics), stat, errmsg)
  end subroutine

  subroutine allocate_bytes(self, memory, bytes, pointer, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: memory
    integer(c_int64_t), intent(in) :: bytes
    type(c_ptr), intent(out) :: pointer
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_allocate(self%address, memory, bytes, pointer), stat, errmsg)
  end subroutine

  subroutine deallocate_bytes(self, memory, pointer, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: memory
    type(c_ptr), intent(in) :: pointer
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_deallocate(self%address, memory, pointer), stat, errmsg)
  end subroutine

  subroutine copy(self, destination_memory, destination, source_memory, source, bytes, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: destination_memory, source_memory
    type(c_ptr), intent(in) :: destination, source
    integer(c_int64_t), intent(in) :: bytes
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_copy(self%address, destination_memory, destination, source_memory, source, &
                            bytes), stat, errmsg)
  end subroutine

  subroutine available_bytes(self, memory, bytes, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: memory
    integer(c_int64_t), intent(out) :: bytes
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_available_bytes(self%address, memory, bytes), stat, errmsg)
  end subroutine

  subroutine reorder(self, reordering, stat, errmsg)
    class(handle_owner), intent(inout) :: self
    type(nbor_c_reordering), intent(in) :: reordering
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_reorder(self%address, reordering), stat, errmsg)
  end subroutine
end module
