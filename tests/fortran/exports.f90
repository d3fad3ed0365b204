! Export into the caller's matrices.
program exports
  use, intrinsic :: iso_c_binding, only: c_loc
  use support
  implicit none

  integer, parameter :: untouched = -77
  type(nbor_context) :: search
  real(real64), target :: x(3, n)
  integer :: expected(n, n), longest, i

  x = points()
  expected = pairs()
  longest = maxval(sum(expected, 1))
  call search%init(cutoff)
  call search%build(x, cell)
  call wide_and_transposed()
  call into_a_section()
  call too_small()
  call raw_target()
  call dl_poly()
  call empty_lists()
  call search%free()

contains

  subroutine wide_and_transposed()
    integer(int64) :: matrix(n + 3, longest + 2), counts(n), totals(n)

    call search%export(matrix, counts=counts, total_counts=totals, fill=-1, particle_dim=1)
    call expect(all(counts == sum(expected, 1) .and. totals == counts), 'int64 counts')
    do i = 1, n
      call expect(all(tally(int(matrix(i, :counts(i)))) == expected(:, i)), 'list(n, max)')
      call expect(all(matrix(i, counts(i) + 1:) == -1), 'the fill')
    end do
  end subroutine

  subroutine into_a_section()
    integer :: matrix(0:longest + 1, n)

    matrix = untouched
    call search%export(matrix(1:longest, :), counts=matrix(0, :))
    call expect(all(matrix(longest + 1, :) == untouched), 'nothing outside a section is written')
    do i = 1, n
      call expect(all(tally(matrix(1:matrix(0, i), i)) == expected(:, i)), 'a section')
    end do
  end subroutine

  subroutine too_small()
    integer :: matrix(-3:longest, n), counts(n - 1), needed

    matrix = untouched
    call search%export(matrix(:longest - 1, :), 4, needed_width=needed, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_TOO_SMALL, 'entries per particle')
    call expect(needed == longest, 'needed_width')
    call search%export(matrix(:, :0), 4, needed_width=needed, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_TOO_SMALL, 'room for 0 particles, but the list needs 60')
    call expect(needed == longest, 'needed_width from an empty matrix')
    call search%export(matrix(1:0, :), stat=stat, errmsg=errmsg)
    call expect_error(NBOR_TOO_SMALL, 'room for 0 entries')
    call search%export(matrix, 4, counts=counts, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_TOO_SMALL, 'counts has room for 59')
    call search%export(matrix, 4, total_counts=counts, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_TOO_SMALL, 'total_counts has room for 59')
    call search%export(matrix, particle_dim=3, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'particle_dim is 3')
    call search%export(matrix, -1, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'leading_words')
    call expect(all(matrix == untouched), 'a refused export writes nothing')
  end subroutine

  subroutine raw_target()
    integer, target :: neighbors(sum(expected))
    integer(int64), target :: offsets(n + 1)
    type(nbor_export_target) :: target

    target = nbor_export_target(layout=NBOR_CSR, capacity=size(neighbors), &
                                neighbors=c_loc(neighbors), offsets=c_loc(offsets))
    call search%export(target)
    do i = 1, n
      call expect(all(tally(neighbors(offsets(i) + 1:offsets(i + 1))) == expected(:, i)), 'CSR')
    end do
  end subroutine

  ! Particles 2k - 1 and 2k are bonded.
  subroutine dl_poly()
    integer :: list(-3:longest, n + 2), bonded(n)
    integer, target :: lexatm(0:1, n)
    type(nbor_system) :: system

    lexatm(0, :) = 1
    lexatm(1, :) = [(i + 1, i, i=1, n, 2)]
    system = nbor_system(x, cell)
    call nbor_set_exclusions(system, lexatm(1:, :), lexatm(0, :))
    call search%init(nbor_options(cutoff, pairs=NBOR_HALF_BY_INDEX, &
                                  exclusion_actions=NBOR_MOVE_TO_END))
    call search%build(system)
    list = untouched
    call search%export(list, leading_words=4)
    call expect(any(list(-1, :n) > list(0, :n)), 'some bonds are in range')
    call expect(all(list(:, n + 1:) == untouched), 'spare columns stay')
    do i = 1, n
      expected(:i, i) = 0
      bonded = tally(lexatm(1:1, i))*expected(:, i)
      call expect(all(list(-3:-1, i) == sum(expected(:, i))), 'the totals')
      call expect(all(tally(list(1:list(0, i), i)) == expected(:, i) - bonded), 'the plain pairs')
      call expect(all(tally(list(list(0, i) + 1:list(-1, i), i)) == bonded), 'the excluded pairs')
    end do
  end subroutine

  subroutine empty_lists()
    integer :: list(-3:0, 1), counts(1)

    call search%build(x(:, :1))
    list = untouched
    call search%export(list, leading_words=4)
    call expect(all(list == 0), 'a row without entries')
    counts = untouched
    call search%export(list(1:0, :), counts=counts)
    call expect(counts(1) == 0, 'a matrix without room for any')
    call search%build(x(:, :0))
    call search%export(list(:, :0), leading_words=4)
  end subroutine
end program
