! This is nbor_options of nbor.h in Fortran's terms: flags are logicals, the table of cutoffs is an
! array, and indices count from 1.
module nbor_option_sets
  use, intrinsic :: iso_c_binding
  use nbor_c
  implicit none
  private
  public :: to_c

  type, public :: nbor_options
    real(c_double) :: cutoff = 0
    real(c_double) :: skin = 0
    integer :: pairs = NBOR_FULL
    integer :: layout = NBOR_ROWS
    integer :: outputs = 0
    logical :: sorted = .false.
    logical :: inclusive = .false.
    integer :: index_base = 1
    logical :: self_pairs = .false.
    logical :: ghost_rows = .false.
    integer :: nearest = 0

    integer :: backend = NBOR_AUTO
    integer :: method = 0
    integer :: threads = 0
    integer :: gpu = 0
    type(c_ptr) :: stream = c_null_ptr

    integer :: radius_rule = 0
    real(c_double) :: radius_scale = 0
    real(c_double), allocatable :: type_cutoffs(:, :)
    integer :: exclusion_actions(3) = NBOR_DROP

    logical :: trim = .false.
    real(c_double) :: trim_skin = 0

    integer(c_int64_t) :: max_bytes = 0
    real(c_double) :: headroom = 0

    real(c_double) :: cell_size = 0
    integer :: group_size = 0
    integer :: block_size = 0
    integer :: instruction_set = 0
    logical :: sparse_cells = .false.
    logical :: time_gpu_phases = .false.
    integer :: leaf_size = 0
    integer :: refits = 0

    integer :: tile_rows = 0
    integer :: tile_columns = 0

    integer(c_int64_t) :: reserved_entries = 0
    type(c_funptr) :: should_stop = c_null_funptr
    type(c_ptr) :: stop_data = c_null_ptr
  end type

contains

  ! The result points at options%type_cutoffs, which must be square.
  type(nbor_c_options) function to_c(options) result(c)
    type(nbor_options), intent(in), target :: options

    c = nbor_c_options( &
        backend=options%backend, method=options%method, threads=options%threads, &
        gpu=options%gpu, stream=options%stream, cutoff=options%cutoff, skin=options%skin, &
        pairs=options%pairs, layout=options%layout, outputs=options%outputs, &
        sorted=flag(options%sorted), inclusive=flag(options%inclusive), &
        index_base=options%index_base, self_pairs=flag(options%self_pairs), &
        ghost_rows=flag(options%ghost_rows), radius_rule=options%radius_rule, &
        radius_scale=options%radius_scale, exclusion_actions=options%exclusion_actions, &
        trim=flag(options%trim), trim_skin=options%trim_skin, max_bytes=options%max_bytes, &
        headroom=options%headroom, cell_size=options%cell_size, group_size=options%group_size, &
        block_size=options%block_size, instruction_set=options%instruction_set, &
        sparse_cells=flag(options%sparse_cells), time_gpu_phases=flag(options%time_gpu_phases), &
        leaf_size=options%leaf_size, refits=options%refits, nearest=options%nearest, &
        tile_rows=options%tile_rows, tile_columns=options%tile_columns, &
        reserved_entries=options%reserved_entries, should_stop=options%should_stop, &
        stop_data=options%stop_data)
    if (.not. allocated(options%type_cutoffs)) return
    c%type_count = size(options%type_cutoffs, 1)
    if (c%type_count > 0) c%type_cutoffs = c_loc(options%type_cutoffs)
  end function

  pure integer function flag(condition)
    logical, intent(in) :: condition
    flag = merge(1, 0, condition)
  end function
end module
