! Radii, types, bodies, ghosts, tags and exclusions reach the search.
program particle_arrays
  use support
  implicit none

  logical, parameter :: every_axis(3) = .true.
  type(nbor_context) :: search
  type(nbor_system) :: system
  real(real64), target :: x(3, n)
  integer :: all_pairs(n, n), i, j

  x = points()
  all_pairs = pairs()
  call radii()
  call types_and_bodies()
  call ghosts()
  call exclusions()
  call search%free()

contains

  subroutine radii()
    real(real64), target :: r(2, n)
    real(real32), target :: r32(n)
    real(real64) :: ranges(n, n)

    r(2, :) = [(0.25*mod(i, 5) + 0.5, i=1, n)]
    r32 = real(r(2, :), real32)
    ranges = spread(r(2, :), 1, n)
    system = nbor_system(x, cell)
    call nbor_set_radii(system, r(2, :))
    call search%init(nbor_options(radius_rule=NBOR_RADIUS_OWN, radius_scale=1.5))
    call search%build(system)
    call expect_pairs(search, images_within(x, cell, every_axis, 1.5*ranges), 'strided radii')

    call nbor_set_radii(system, r32)
    call search%init(nbor_options(radius_rule=NBOR_RADIUS_SUM))
    call search%build(system)
    call expect_pairs(search, images_within(x, cell, every_axis, ranges + transpose(ranges)), &
                      'real32 radii beside real64 positions')
  end subroutine

  subroutine types_and_bodies()
    real(real64), parameter :: table(2, 2) = reshape([2.25, 1.5, 1.5, 0.0], [2, 2])
    integer, target :: labels(2, n)

    labels(1, :) = [(mod(i, 2) + 1, i=1, n)]
    labels(2, :) = [(mod(i, 4) - 1, i=1, n)]
    system = nbor_system(x, cell)
    call nbor_set_types(system, labels(1, :))
    call search%init(nbor_options(type_cutoffs=table))
    call search%build(system)
    call expect_pairs(search, images_within(x, cell, every_axis, &
                                            table(labels(1, :), labels(1, :))), 'types from 1')

    system = nbor_system(x, cell)
    call nbor_set_bodies(system, labels(2, :))
    call search%init(cutoff)
    call search%build(system)
    associate (body => spread(labels(2, :), 1, n))
      call expect_pairs(search, merge(0, all_pairs, body == transpose(body) .and. body >= 0), &
                        'bodies')
    end associate
  end subroutine

  subroutine ghosts()
    integer, parameter :: owned = 35
    integer(int64), target :: tags(n)
    integer :: expected(n, n), mine(n, n), theirs(n, n)

    expected = pairs(periodic=[.false., .true., .true.])
    system = nbor_system(x, cell, [NBOR_THROUGH_GHOSTS, NBOR_PERIODIC, NBOR_PERIODIC], &
                         ghost_count=n - owned)
    call search%init(nbor_options(cutoff, ghost_rows=.true.))
    call search%build(system)
    call expect_pairs(search, expected, 'ghosts with rows')
    call search%init(cutoff)
    call search%build(system)
    expected(:, owned + 1:) = 0
    call expect_pairs(search, expected, 'ghosts without rows')

    ! Two ranks, each with the other's particles as its ghosts.
    tags = [(2_int64**40 + 7*i, i=1, n)]
    call search%init(cutoff, pairs=NBOR_HALF)
    mine = half_list(x, tags, n - owned)
    theirs = half_list(cshift(x, owned, 2), cshift(tags, owned), owned)
    mine = mine + cshift(cshift(theirs, -owned, 1), -owned, 2)
    call expect(all(mine + transpose(mine) == pairs(periodic=.not. every_axis)), &
                'tags give each pair to one rank')
  end subroutine

  function half_list(positions, tags, ghost_count)
    real(real64), intent(in), target :: positions(:, :)
    integer(int64), intent(in), target :: tags(:)
    integer, intent(in) :: ghost_count
    integer :: half_list(n, n)

    system = nbor_system(positions, ghost_count=ghost_count)
    call nbor_set_tags(system, tags)
    call search%build(system)
    half_list = listed(search)
  end function

  ! A ring in which particles that are l apart are excluded at level l, in each form and kind.
  subroutine exclusions()
    integer, parameter :: steps(6) = [-1, 1, -2, 2, -3, 3]
    integer(int32), target :: dl_poly(0:7, n), totals(3, n), levels(6*n), csr(6*n)
    integer(int64), target :: rows64(6, n), csr64(6*n), offsets(n + 1)
    integer :: level(n, n)

    level = 0
    do i = 1, n
      dl_poly(:, i) = [6, modulo(i + steps - 1, n) + 1, -1]
      level(dl_poly(1:6, i), i) = abs(steps)
    end do
    totals = spread([2, 4, 6], 2, n)
    rows64 = dl_poly(1:6, :)
    csr = reshape(dl_poly(1:6, :), [6*n])
    csr64 = csr
    offsets = [(6*i, i=0, n)]
    levels = [(abs(steps), i=1, n)]

    system = nbor_system(x, cell)
    call search%init(nbor_options(cutoff, &
                                  exclusion_actions=[NBOR_MOVE_TO_END, NBOR_DROP, NBOR_MARK]))
    call nbor_set_exclusions(system, dl_poly(1:, :), dl_poly(0, :))
    call expect_levels(min(level, 1), 'rows with counts')
    call nbor_set_exclusions(system, csr, offsets, levels)
    call expect_levels(level, 'CSR with levels')
    call nbor_set_exclusions(system, csr64, offsets)
    call expect_levels(min(level, 1), 'int64 CSR')
    call nbor_set_exclusions(system, dl_poly(1:, :), totals)
    call expect_levels(level, 'rows with totals')
    call nbor_set_exclusions(system, rows64, totals)
    call expect_levels(level, 'int64 rows with totals')
    call nbor_set_exclusions(system, rows64, dl_poly(0, :))
    call expect_levels(min(level, 1), 'int64 rows with counts')

    offsets = 0
    call nbor_set_exclusions(system, csr(:0), offsets, levels(:0))
    call search%build(system)
    call expect_pairs(search, all_pairs, 'empty CSR')
    dl_poly(0, :) = 0
    call nbor_set_exclusions(system, dl_poly(1:0, :), dl_poly(0, :))
    call search%build(system)
    call expect_pairs(search, all_pairs, 'empty rows')
    call search%build(one_excluding_particle(x(:, :1), rows64(:, :1), totals(:, :1)))
  end subroutine

  ! A single column has no stride to measure.
  type(nbor_system) function one_excluding_particle(position, rows, totals) result(one)
    real(real64), intent(in), target :: position(:, :)
    integer(int64), intent(in), target :: rows(:, :)
    integer, intent(in), target :: totals(:, :)

    one = nbor_system(position, cell)
    call nbor_set_exclusions(one, rows, totals)
  end function

  subroutine expect_levels(level, what)
    integer, intent(in) :: level(n, n)
    character(len=*), intent(in) :: what
    type(nbor_list) :: list
    integer, pointer :: row(:)

    call expect(any(level == 1 .and. all_pairs > 0), 'excluded pairs are in range')
    call search%build(system)
    call search%get(list)
    do i = 1, n
      row => list%row(i)
      call expect(all(tally(list%moved(i)) == merge(all_pairs(:, i), 0, level(:, i) == 1)), &
                  what//': moved')
      call expect(all(tally(NBOR_ENTRY_INDEX(row)) == &
                      merge(all_pairs(:, i), 0, level(:, i) == 0 .or. level(:, i) == 3)), &
                  what//': kept')
      do j = 1, size(row)
        call expect(NBOR_ENTRY_LEVEL(row(j)) == level(NBOR_ENTRY_INDEX(row(j)), i), what//': marks')
      end do
    end do
  end subroutine
end program
