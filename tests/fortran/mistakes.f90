! Bad input gives stat and errmsg and leaves the context usable. With an argument: no stat is given.
program mistakes
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: ieee_arithmetic
  use support
  implicit none

  type(nbor_context) :: search
  type(nbor_system) :: system
  type(nbor_list) :: list
  real(real64), target :: x(3, n)

  x = points()
  if (command_argument_count() > 0) then
    call search%init(-cutoff)
    stop
  end if
  call before_init()
  call search%init(cutoff)
  call bad_options()
  call bad_positions()
  call bad_particle_arrays()
  call bad_exclusions()
  call every_call_reports()
  call search%free()

contains

  subroutine refused(bad, words)
    type(nbor_system), intent(in) :: bad
    character(len=*), intent(in) :: words

    call search%build(x, cell)
    call search%build(bad, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, words)
    call search%get(list, stat=stat)
    call expect(stat == NBOR_NO_LIST .and. list%rows == 0, 'no list is left after: '//words)
    system = nbor_system(x, cell)
  end subroutine

  subroutine before_init()
    integer :: matrix(1, 1)

    call search%build(x, cell, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'context')
    call search%export(matrix, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'context')
  end subroutine

  subroutine bad_options()
    type(nbor_options) :: options
    character(len=3) :: short

    call search%init(-cutoff, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'cutoff')
    call search%set_cutoff(cutoff, -1.0_real64, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'skin')
    call search%init(nbor_options(type_cutoffs=cell(:, :2)), stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'type_cutoffs is 3 by 2')
    call search%set_options(nbor_options(type_cutoffs=cell(:, :2)), stat, short)
    call expect(short == 'typ', 'a short errmsg gets the start')
    options = search%options()
    call expect(options%skin >= 0 .and. options%cutoff > 0, 'the old options hold')
    call search%build(x, cell, stat=stat, errmsg=short)
    call expect(stat == NBOR_OK .and. short == 'typ', 'success leaves errmsg alone')
    call expect_pairs(search, pairs(), 'the old context holds')
  end subroutine

  subroutine bad_positions()
    real(real64), target :: by_axis(n, 3)
    real(real64), pointer :: nowhere(:, :)

    by_axis = transpose(x)
    nullify (nowhere)
    call refused(nbor_system(by_axis), 'x has 60 coordinates per particle; pass particle_dim=1')
    call refused(nbor_system(x(:0, :)), 'x has 0 coordinates')
    call refused(nbor_system(x, particle_dim=0), 'particle_dim is 0')
    call refused(nbor_system(nowhere), 'x is not allocated')
    call refused(nbor_system(x(:, n:1:-1)), 'x runs backwards')
    call refused(nbor_system(x(1, :), x(2, 2:)), 'y has 59 elements and x has 60')
    call refused(nbor_system(x(1, :), x(2, :), by_axis(:, 3)), 'z has a stride of 8 bytes')
    call refused(nbor_system(x(1, :), z=x(3, :)), 'z is given without y')
    call refused(nbor_system(x, cell(:, :2)), 'cell is 3 by 2')
    call refused(nbor_system(x, cell(:2, :2)), 'cell is 2 by 2')
    call refused(nbor_system(x, cell, [NBOR_OPEN]), 'periodic has 1 elements')
    call refused(nbor_system(x, ghost_count=n + 1), 'ghost_count is 61')
    call refused(nbor_system(x, ghost_count=-1), 'ghost_count is -1')
    call refused(nbor_system(c_loc(x), n, NBOR_HOST, cell, dimensions=4), 'dimensions is 4')
    by_axis(17, 2) = ieee_value(cutoff, ieee_quiet_nan)
    call refused(nbor_system(by_axis, particle_dim=1), '17')
  end subroutine

  subroutine bad_particle_arrays()
    integer, target :: owned_only(n - 1)

    owned_only = 1
    system = nbor_system(x, ghost_count=1)
    call nbor_set_tags(system, owned_only)
    call nbor_set_types(system, owned_only)
    call refused(system, 'tags has length 59, but 60 is needed')
    call nbor_set_types(system, owned_only)
    call refused(system, 'types has length 59')
    call nbor_set_bodies(system, owned_only)
    call refused(system, 'bodies has length 59')
    call nbor_set_radii(system, x(1, 2:))
    call refused(system, 'radii has length 59')
  end subroutine

  subroutine bad_exclusions()
    integer, target :: rows(4, n), flat(2*n)
    integer(int64), target :: offsets(n + 1)
    integer :: i

    rows = 0
    flat = 1
    offsets = [(i, i=0, n)]
    call nbor_set_exclusions(system, rows(:, 2:), rows(1, :))
    call refused(system, 'exclusions has length 59')
    call nbor_set_exclusions(system, rows, rows(1, 2:))
    call refused(system, 'counts has length 59')
    call nbor_set_exclusions(system, rows(::2, :), rows(1, :))
    call refused(system, 'a column of exclusions must be contiguous')
    call nbor_set_exclusions(system, rows, rows(:2, :))
    call refused(system, 'counts has 2 totals')
    call nbor_set_exclusions(system, flat, offsets(:n))
    call refused(system, 'offsets has length 60, but 61')
    call nbor_set_exclusions(system, flat(:n - 1), offsets)
    call refused(system, 'exclusions has length 59')
    call nbor_set_exclusions(system, flat(::2), offsets)
    call refused(system, 'exclusions must be contiguous')
    call nbor_set_exclusions(system, flat, offsets, flat(:5))
    call refused(system, 'levels has length 5')
    call nbor_set_tags(system, offsets)
    call nbor_set_exclusions(system, flat, offsets)
    call refused(system, 'tags and exclusions differ in kind')
    offsets = offsets + 1
    call nbor_set_exclusions(system, flat, offsets)
    call refused(system, 'offsets starts at 1')
  end subroutine

  subroutine every_call_reports()
    type(nbor_cell_list) :: cells
    logical :: stale, rebuilt

    system = nbor_system(x, ghost_count=-1)
    call search%check(system, stale, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'ghost_count')
    call search%update(system, rebuilt, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'ghost_count')
    call expect(stale .and. .not. rebuilt, 'the flags after a failure')
    call search%enqueue(system, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'ghost_count')
    call search%autotune(system, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'ghost_count')
    call search%build_index(system, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'ghost_count')
    call search%get_cells(cells, stat=stat)
    call expect(stat == NBOR_NO_LIST .and. cells%occupied == 0, 'no cells')
    call search%build(x, cell)
    call expect_pairs(search, pairs(), 'the context is usable')
  end subroutine
end program
