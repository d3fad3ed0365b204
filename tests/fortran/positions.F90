! Every form of positions gives the right pairs, and reaches C at the caller's own addresses.
! Compiled once for each REAL_KIND.
program positions
  use, intrinsic :: iso_c_binding
  use spy
  use support
  implicit none

  integer, parameter :: wp = REAL_KIND, bytes = storage_size(1.0_wp)/8
  integer, parameter :: precision_code = merge(NBOR_F32, NBOR_F64, wp == real32)
  type :: particle
    integer :: id
    real(wp) :: x, y, z, charge
  end type
  type(nbor_context) :: search
  integer :: expected(n, n)

  expected = pairs()
  call search%init(cutoff)
  call matrices()
  call sections()
  call separate_arrays()
  call components()
  call cell_convention()
  call fewer_dimensions()
  call fewest_particles()
  call search%free()

contains

  subroutine expect_in_place(what, stride, x, y, z)
    character(len=*), intent(in) :: what
    integer, intent(in) :: stride
    type(c_ptr), intent(in) :: x
    type(c_ptr), intent(in), optional :: y, z

    call expect(c_associated(seen_system%positions, x), what//': x is read in place')
    call expect(seen_system%position_stride == stride, what//': the stride')
    call expect(c_associated(seen_system%positions_y) .eqv. present(y), what//': the form')
    if (present(y)) call expect(c_associated(seen_system%positions_y, y) .and. &
                                c_associated(seen_system%positions_z, z), what//': y and z too')
    call expect_pairs(search, expected, what)
  end subroutine

  subroutine matrices()
    real(wp), allocatable, target :: x(:, :), by_axis(:, :)

    allocate (x(0:2, -5:n - 6), by_axis(n, 3))
    x(:, :) = real(points(), wp)
    by_axis(:, :) = transpose(x)
    call search%build(x, cell)
    call expect_in_place('x(3, n)', 3*bytes, c_loc(x))
    call search%build(nbor_system(x, cell))
    call expect_in_place('a system of x(3, n)', 3*bytes, c_loc(x))
    call search%build(nbor_system(c_loc(x), n, NBOR_HOST, cell, precision=precision_code))
    call expect_in_place('an address', 0, c_loc(x))
    call search%build(by_axis, cell, particle_dim=1)
    call expect_in_place('x(n, 3)', bytes, c_loc(by_axis), c_loc(by_axis(1, 2)), &
                         c_loc(by_axis(1, 3)))
    call search%build(real(points(), wp), cell)
    call expect_pairs(search, expected, 'an expression')
  end subroutine

  subroutine sections()
    real(wp), target :: xyzw(4, n), wide(7, 2*n), roomy(n + 9, 3)
    real(wp), pointer :: section(:, :)

    xyzw(1:3, :) = real(points(), wp)
    call search%build(xyzw(1:3, :), cell)
    call expect_in_place('x(1:3, :)', 4*bytes, c_loc(xyzw))
    section => xyzw(1:3, :)
    call search%build(nbor_system(section, cell))
    call expect_in_place('a pointer to x(1:3, :)', 4*bytes, c_loc(xyzw))

    wide(6:2:-2, 2::2) = xyzw(1:3, :)
    call search%build(nbor_system(wide(6:2:-2, 2::2), cell))
    call expect_in_place('steps in both dimensions', 14*bytes, c_loc(wide(6, 2)), &
                         c_loc(wide(4, 2)), c_loc(wide(2, 2)))

    roomy(:n, :) = transpose(xyzw(1:3, :))
    call search%build(nbor_system(roomy(:n, :), cell, particle_dim=1))
    call expect_in_place('x(1:n, :)', bytes, c_loc(roomy), c_loc(roomy(1, 2)), c_loc(roomy(1, 3)))
  end subroutine

  subroutine separate_arrays()
    real(wp), target :: x(n), y(0:n - 1), xyz(3, n)
    real(wp), allocatable, target :: z(:)

    xyz = real(points(), wp)
    x = xyz(1, :)
    y = xyz(2, :)
    allocate (z, source=xyz(3, :))
    call search%build(nbor_system(x, y, z, cell))
    call expect_in_place('three arrays', bytes, c_loc(x), c_loc(y), c_loc(z))
    call search%build(nbor_system(xyz(1, :), xyz(2, :), xyz(3, :), cell))
    call expect_in_place('three rows', 3*bytes, c_loc(xyz), c_loc(xyz(2, 1)), c_loc(xyz(3, 1)))
  end subroutine

  subroutine components()
    type(particle), allocatable, target :: p(:), grid(:, :)
    type(nbor_system) :: system
    real(wp), pointer :: x(:), y(:), z(:)
    real(wp) :: xyz(3, n)
    type(c_ptr) :: start
    integer :: i

    xyz = real(points(), wp)
    allocate (p(n), grid(3, n))
    p(:) = [(particle(i, xyz(1, i), xyz(2, i), xyz(3, i), 0), i=1, n)]
    x => p%x
    y => p%y
    z => p%z
    call search%build(nbor_system(x, y, z, cell))
    call expect_in_place('pointers to components', storage_size(p)/8, c_loc(p(1)%x), &
                         c_loc(p(1)%y), c_loc(p(1)%z))
    call search%build(nbor_system(c_loc(p(1)%x), n, NBOR_HOST, cell, precision=precision_code, &
                                  stride=storage_size(p)/8))
    call expect_in_place('the address of a component', storage_size(p)/8, c_loc(p(1)%x))

    start = c_loc(p)
    call expect_right_or_refused(nbor_system(p%x, p%y, p%z, cell), c_loc(p(1)%x))
    call expect_right_or_refused(nbor_system(p(:n:2)%x, p(:n:2)%y), c_loc(p(1)%x))
    call expect_right_or_refused(nbor_system(p(:1)%x, p(:1)%y), c_loc(p(1)%x))
    call expect_right_or_refused(nbor_system(p%y), c_loc(p(1)%y))
    grid%y = xyz
    call expect_right_or_refused(nbor_system(grid%y), c_loc(grid(1, 1)%y))
    system = nbor_system(x, y, z, cell)
    call nbor_set_radii(system, p%charge)
    call search%init(nbor_options(cutoff, radius_rule=NBOR_RADIUS_SUM))
    call expect_right_or_refused(system, c_loc(p(1)%x))
    call search%init(cutoff)
    if (stat == NBOR_OK) call expect(c_associated(system%c%radii, c_loc(p(1)%charge)), 'radii')
    call expect(c_associated(start, c_loc(p)), 'the array stays where it was')
  end subroutine

  ! Which of the two depends on the compiler.
  subroutine expect_right_or_refused(system, x)
    type(nbor_system), intent(in) :: system
    type(c_ptr), intent(in) :: x

    call search%build(system, stat, errmsg)
    if (stat == NBOR_OK) then
      call expect(c_associated(seen_system%positions, x), 'a component is read in place')
    else
      call expect_error(NBOR_INVALID_ARGUMENT, 'component')
    end if
  end subroutine

  subroutine cell_convention()
    real(wp) :: x(3, n)

    x = real(points(), wp)
    call expect(any(pairs(h=transpose(cell)) /= expected), 'the transposed cell has other pairs')
    call search%build(x, transpose(cell))
    call expect_pairs(search, pairs(h=transpose(cell)), 'the columns are the lattice vectors')
    call search%build(x, cell, [NBOR_PERIODIC, NBOR_OPEN, NBOR_PERIODIC])
    call expect_pairs(search, pairs(periodic=[.true., .false., .true.]), 'an open axis')
    call search%build(x)
    call expect_pairs(search, pairs(periodic=[.false., .false., .false.]), 'no cell')
  end subroutine

  subroutine fewer_dimensions()
    real(wp), target :: x(3, n)
    integer :: flat(n, n)

    x = real(points(), wp)
    x(3, :) = 0
    flat = pairs(real(x, real64), periodic=[.true., .true., .false.])
    x(3, :) = 1000*x(1, :)
    call search%build(x(1:2, :), cell(1:2, 1:2))
    call expect_pairs(search, flat, 'x(2, n)')
    call search%build(nbor_system(x(1, :), x(2, :), cell=cell))
    call expect_pairs(search, flat, 'x and y')

    x(2:3, :) = 0
    call search%build(nbor_system(x(1, :), cell=cell(1:1, 1:1)))
    call expect_pairs(search, pairs(real(x, real64), periodic=[.true., .false., .false.]), &
                      'x alone')
  end subroutine

  ! Where the shape says least about the form.
  subroutine fewest_particles()
    real(wp) :: x(3, 3)
    type(nbor_list) :: list
    integer :: count

    x = reshape([0, 0, 0, 1, 0, 0, 2, 0, 0], [3, 3])
    call search%build(reshape([real(wp) ::], [3, 0]))
    call search%build(2*x(:, :0))
    do count = 0, 3
      call search%build(x(:, :count))
      call search%get(list)
      call expect(list%rows == count .and. list%entries == 2*max(count - 1, 0), 'x(3, 0 to 3)')
      call search%build(cshift(x(:, :count), 1))
      x = transpose(x)
      call search%build(x(:count, :), particle_dim=1)
      call search%get(list)
      call expect(list%rows == count .and. list%entries == 2*max(count - 1, 0), 'x(0 to 3, 3)')
      x = transpose(x)
    end do
  end subroutine
end program
