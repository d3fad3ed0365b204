! Assertions, a seeded system, and the pairs by brute force.
module support
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use nbor
  implicit none

  integer, parameter :: n = 60
  real(real64), parameter :: cutoff = 1.9_real64
  ! Far from symmetric, so its transpose gives other pairs.
  real(real64), parameter :: cell(3, 3) = reshape([5.0, 0.0, 0.0, 2.5, 4.5, 0.0, -1.5, 2.0, 5.5], &
                                                  [3, 3])
  integer, parameter :: max_shift = 2

  integer :: stat = NBOR_OK
  character(len=300) :: errmsg = ''

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(len=*), intent(in) :: what
    if (.not. condition) error stop 'failed: '//what
  end subroutine

  ! Of the last call that was given this module's stat and errmsg.
  subroutine expect_error(status, words)
    integer, intent(in) :: status
    character(len=*), intent(in) :: words

    call expect(stat == status .and. index(errmsg, words) > 0, &
                'expected an error with "'//words//'", got "'//trim(errmsg)//'"')
    stat = -1
    errmsg = ''
  end subroutine

  ! n points in the cell. real32 holds them exactly.
  function points() result(x)
    real(real64) :: x(3, n), fractions(3)
    integer(int64) :: state
    integer :: i, axis

    state = 2024
    do i = 1, n
      do axis = 1, 3
        state = mod(48271*state, 2147483647_int64)
        fractions(axis) = real(mod(state, 4096_int64), real64)/4096
      end do
      x(:, i) = matmul(cell, fractions)
    end do
  end function

  pure function separation(x, h, i, j, shift) result(d)
    real(real64), intent(in) :: x(:, :), h(3, 3)
    integer, intent(in) :: i, j, shift(3)
    real(real64) :: d(3)
    d = x(:, j) - x(:, i) + shift(1)*h(:, 1) + shift(2)*h(:, 2) + shift(3)*h(:, 3)
  end function

  ! For each j and i, how many images of j are closer to i than ranges(j, i).
  function images_within(x, h, periodic, ranges) result(images)
    real(real64), intent(in) :: x(:, :), h(3, 3), ranges(:, :)
    logical, intent(in) :: periodic(3)
    integer :: images(size(x, 2), size(x, 2))
    integer, parameter :: width = 2*max_shift + 1
    integer :: i, j, code, shift(3)

    images = 0
    do code = 0, width**3 - 1
      shift = mod(code/[1, width, width**2], width) - max_shift
      if (any(shift /= 0 .and. .not. periodic)) cycle
      do i = 1, size(x, 2)
        do j = 1, size(x, 2)
          if (i == j .and. all(shift == 0)) cycle
          if (norm2(separation(x, h, i, j, shift)) < ranges(j, i)) images(j, i) = images(j, i) + 1
        end do
      end do
    end do
  end function

  ! The same for one range. The defaults are this module's system.
  function pairs(x, h, periodic, range) result(images)
    real(real64), intent(in), optional :: x(3, n), h(3, 3), range
    logical, intent(in), optional :: periodic(3)
    integer :: images(n, n)
    real(real64) :: positions(3, n), vectors(3, 3), ranges(n, n)
    logical :: axes(3)

    positions = points()
    vectors = cell
    axes = .true.
    ranges = cutoff
    if (present(x)) positions = x
    if (present(h)) vectors = h
    if (present(periodic)) axes = periodic
    if (present(range)) ranges = range
    images = images_within(positions, vectors, axes, ranges)
  end function

  ! How often each j is among these indices.
  pure function tally(indices)
    integer, intent(in) :: indices(:)
    integer :: tally(n), j
    tally = [(count(indices == j), j=1, n)]
  end function

  ! How often each j is in each row i.
  function listed(search) result(images)
    type(nbor_context), intent(inout) :: search
    integer :: images(n, n), i
    type(nbor_list) :: list

    call search%get(list)
    images = 0
    do i = 1, list%rows
      images(:, i) = tally(list%row(i))
      call expect(sum(images(:, i)) == list%counts(i), 'indices are 1 to n')
    end do
  end function

  subroutine expect_pairs(search, expected, what)
    type(nbor_context), intent(inout) :: search
    integer, intent(in) :: expected(n, n)
    character(len=*), intent(in) :: what

    call expect(sum(expected) > n, what//' has pairs')
    call expect(all(listed(search) == expected), what)
  end subroutine
end module
