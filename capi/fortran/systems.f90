! This module defines nbor_system, and makes one from positions and a cell.
module nbor_systems
  use, intrinsic :: iso_c_binding
  use nbor_array_views
  use nbor_c
  use nbor_errors
  implicit none
  private
  public :: nbor_system, of_matrix, set_cell, set_periodic
  public :: report_on, reject, is_rejected, check_array, check_packed

  ! A system points at the caller's arrays and holds a copy of the cell.
  type :: nbor_system
    type(nbor_c_system) :: c
    ! This holds the masses and softenings for build_tree.
    type(nbor_c_tree_request) :: gravity
    ! This is the first mistake in the description. The call that uses the system reports it.
    character(len=200), private :: fault = ''
  end type

  interface nbor_system
    module procedure from_matrix_f32, from_matrix_f64, from_vectors_f32, from_vectors_f64
    module procedure from_address
  end interface

contains

  function from_matrix_f32(x, cell, periodic, particle_dim, ghost_count, subdomain, memory) &
      result(system)
    real(c_float), pointer, intent(in) :: x(:, :)
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), particle_dim, ghost_count, memory
    logical, intent(in), optional :: subdomain
    type(nbor_system) :: system

    system = of_matrix(view_of(x), particle_dim, ghost_count, subdomain, memory)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
  end function

  function from_vectors_f32(x, y, z, cell, periodic, ghost_count, subdomain, memory) result(system)
    real(c_float), pointer, intent(in) :: x(:)
    real(c_float), pointer, intent(in), optional :: y(:), z(:)
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), ghost_count, memory
    logical, intent(in), optional :: subdomain
    type(nbor_system) :: system
    type(array_view) :: views(3)

    views(1) = view_of(x)
    if (present(y)) views(2) = view_of(y)
    if (present(z)) views(3) = view_of(z)
    call place_vectors(system, views, [.true., present(y), present(z)])
    call complete(system, ghost_count, subdomain, memory)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
  end function

  function from_matrix_f64(x, cell, periodic, particle_dim, ghost_count, subdomain, memory) &
      result(system)
    real(c_double), pointer, intent(in) :: x(:, :)
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), particle_dim, ghost_count, memory
    logical, intent(in), optional :: subdomain
    type(nbor_system) :: system

    system = of_matrix(view_of(x), particle_dim, ghost_count, subdomain, memory)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
  end function

  function from_vectors_f64(x, y, z, cell, periodic, ghost_count, subdomain, memory) result(system)
    real(c_double), pointer, intent(in) :: x(:)
    real(c_double), pointer, intent(in), optional :: y(:), z(:)
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), ghost_count, memory
    logical, intent(in), optional :: subdomain
    type(nbor_system) :: system
    type(array_view) :: views(3)

    views(1) = view_of(x)
    if (present(y)) views(2) = view_of(y)
    if (present(z)) views(3) = view_of(z)
    call place_vectors(system, views, [.true., present(y), present(z)])
    call complete(system, ghost_count, subdomain, memory)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
  end function

  ! x holds the coordinates of each particle side by side. particles counts the ghosts too.
  function from_address(x, particles, memory, cell, periodic, ghost_count, subdomain, precision, &
                        dimensions, stride) result(system)
    type(c_ptr), intent(in) :: x
    integer(c_int32_t), intent(in) :: particles, memory
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), ghost_count, precision, dimensions
    integer(c_int32_t), intent(in), optional :: stride ! The stride is in bytes.
    logical, intent(in), optional :: subdomain
    type(nbor_system) :: system

    system%c%positions = x
    system%c%count = particles
    system%c%dimensions = 3
    if (present(precision)) system%c%precision = precision
    if (present(dimensions)) system%c%dimensions = dimensions
    if (present(stride)) system%c%position_stride = stride
    if (system%c%dimensions < 1 .or. system%c%dimensions > 3) call reject(system, &
        'dimensions is '//trim(decimal(system%c%dimensions))//'; pass 1, 2 or 3')
    call complete(system, ghost_count, subdomain, memory)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
  end function

  function of_matrix(x, particle_dim, ghost_count, subdomain, memory) result(system)
    type(array_view), intent(in) :: x
    integer(c_int32_t), intent(in), optional :: particle_dim, ghost_count, memory
    logical, intent(in), optional :: subdomain
    type(nbor_system) :: system

    call place_matrix(system, x, particle_dim)
    call complete(system, ghost_count, subdomain, memory)
  end function

  ! The shape never decides which dimension counts particles: a rank left with three particles
  ! would get its x(n, 3) transposed.
  subroutine place_matrix(system, x, particle_dim)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: x
    integer(c_int32_t), intent(in), optional :: particle_dim
    integer :: particles, axes

    particles = 2
    if (present(particle_dim)) particles = particle_dim
    if (particles /= 1 .and. particles /= 2) then
      call reject(system, 'particle_dim is '//trim(decimal(particles))//'; pass 1 or 2')
      return
    end if
    axes = 3 - particles
    if (x%extent(axes) < 1 .or. x%extent(axes) > 3) then
      call reject(system, 'x has '//trim(decimal(x%extent(axes)))//' coordinates per particle;'// &
                  ' pass particle_dim=1 for an x(n, 3), and x(1:3, :) of an x(4, n)')
      return
    end if

    call place_first_axis(system, x, particles)
    system%c%dimensions = int(x%extent(axes), c_int32_t)
    if (x%stride(axes) == x%element_bytes) return
    system%c%positions_y = element_address(x, axes, 2)
    if (system%c%dimensions == 3) system%c%positions_z = element_address(x, axes, 3)
  end subroutine

  subroutine place_vectors(system, views, given)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(inout) :: views(3)
    logical, intent(in) :: given(3)
    integer :: axis

    if (all(within_one_element(views(1), views(2:)) .or. .not. given(2:)) .and. given(2)) &
        views%may_be_misplaced = .false.
    call place_first_axis(system, views(1), 1)
    do axis = 2, 3
      if (given(axis)) call place_next_axis(system, views(axis), axis)
    end do
  end subroutine

  subroutine place_first_axis(system, x, particle_dim)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: x
    integer, intent(in) :: particle_dim

    call check_array(system, x, 'x', particle_dim, 0_c_int64_t)
    system%c%positions = x%first
    system%c%count = x%extent(particle_dim)
    system%c%position_stride = x%stride(particle_dim)
    system%c%precision = merge(NBOR_F32, NBOR_F64, x%element_bytes == 4)
    system%c%dimensions = 1
    ! A lone particle has no stride of its own, and the packed one is valid in every form.
    if (system%c%count < 2) system%c%position_stride = 0
  end subroutine

  subroutine place_next_axis(system, view, axis)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: view
    integer, intent(in) :: axis
    character(len=1), parameter :: names(3) = ['x', 'y', 'z']

    if (axis /= system%c%dimensions + 1) call reject(system, 'z is given without y')
    call check_array(system, view, names(axis), 1, 0_c_int64_t)
    if (view%extent(1) /= system%c%count) then
      call reject(system, names(axis)//' has '//trim(decimal(view%extent(1)))// &
                  ' elements and x has '//trim(decimal(system%c%count))//'; pass equal sections')
    else if (system%c%count > 1 .and. view%stride(1) /= system%c%position_stride) then
      call reject(system, names(axis)//' has a stride of '//trim(decimal(view%stride(1)))// &
                  ' bytes and x of '//trim(decimal(system%c%position_stride))//'; they must agree')
    end if
    if (c_associated(view%first, system%c%positions)) call reject(system, names(axis)// &
        ' has the address of x; if they are components, point at each first, as in y => p%y')
    if (axis == 2) system%c%positions_y = view%first
    if (axis == 3) system%c%positions_z = view%first
    system%c%dimensions = axis
  end subroutine

  subroutine complete(system, ghost_count, subdomain, memory)
    type(nbor_system), intent(inout) :: system
    integer(c_int32_t), intent(in), optional :: ghost_count, memory
    logical, intent(in), optional :: subdomain

    if (is_rejected(system)) return
    if (present(memory)) system%c%memory = memory
    if (present(subdomain)) system%c%subdomain = merge(1, 0, subdomain)
    if (present(ghost_count)) then
      if (ghost_count < 0 .or. ghost_count > system%c%count) call reject(system, &
          'ghost_count is '//trim(decimal(ghost_count))//', but x holds '// &
          trim(decimal(system%c%count))//' particles, and the ghosts are the last of those')
      system%c%ghost_count = ghost_count
      system%c%count = system%c%count - ghost_count
    end if
  end subroutine

  ! Callers test present(cell) themselves: to pass an absent array on, gfortran computes with
  ! bounds that were never set, which traps under -ftrapv.
  subroutine set_cell(system, cell)
    type(nbor_system), intent(inout) :: system
    real(c_double), intent(in) :: cell(:, :)

    if (is_rejected(system)) return
    if (size(cell, 1) == size(cell, 2) .and. any(size(cell, 1) == [system%c%dimensions, 3])) then
      ! A column here is a row in C.
      system%c%cell(:size(cell, 1), :size(cell, 2)) = cell
      system%c%periodic(:system%c%dimensions) = NBOR_PERIODIC
    else
      call reject_axes(system, 'cell is '//trim(decimal(size(cell, 1)))//' by '// &
                       trim(decimal(size(cell, 2))))
    end if
  end subroutine

  subroutine set_periodic(system, periodic)
    type(nbor_system), intent(inout) :: system
    integer(c_int32_t), intent(in) :: periodic(:)

    if (is_rejected(system)) return
    if (any(size(periodic) == [system%c%dimensions, 3])) then
      system%c%periodic(:size(periodic)) = periodic
    else
      call reject_axes(system, 'periodic has '//trim(decimal(size(periodic)))//' elements')
    end if
  end subroutine

  subroutine reject_axes(system, finding)
    type(nbor_system), intent(inout) :: system
    character(len=*), intent(in) :: finding
    call reject(system, finding//', but x has '//trim(decimal(system%c%dimensions))// &
                ' coordinates per particle')
  end subroutine

  ! An array must exist and run forwards along dim for at least `needed` elements.
  subroutine check_array(system, view, name, dim, needed)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: view
    character(len=*), intent(in) :: name
    integer, intent(in) :: dim
    integer(c_int64_t), intent(in) :: needed

    if (.not. view%exists) then
      call reject(system, name//' is not allocated or associated')
    else if (view%extent(dim) < needed) then
      call reject(system, name//' has length '//trim(decimal(view%extent(dim)))//', but '// &
                  trim(decimal(needed))//' is needed')
    else if (view%may_be_misplaced) then
      call reject(system, name//' is a component of a derived-type array, which this compiler '// &
                  'can misplace; see "Arrays of a derived type" in the Fortran manual')
    else if (view%stride(dim) < 0) then
      call reject(system, name//' runs backwards; pass a section with a positive step')
    end if
  end subroutine

  subroutine check_packed(system, view, name)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: view
    character(len=*), intent(in) :: name
    if (view%stride(1) /= view%element_bytes) call reject(system, name//' must be contiguous')
  end subroutine

  subroutine reject(system, message)
    type(nbor_system), intent(inout) :: system
    character(len=*), intent(in) :: message

    if (.not. is_rejected(system)) system%fault = message
    ! The C API refuses this size, so no route to it can use the half-made description.
    system%c%struct_size = 0
  end subroutine

  pure logical function is_rejected(system)
    type(nbor_system), intent(in) :: system
    is_rejected = system%fault /= ''
  end function

  ! This works like report, but a mistake in the system's description comes first.
  subroutine report_on(system, status, stat, errmsg)
    type(nbor_system), intent(in) :: system
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg

    if (is_rejected(system)) then
      call fail(NBOR_INVALID_ARGUMENT, trim(system%fault), stat, errmsg)
    else
      call report(status, stat, errmsg)
    end if
  end subroutine
end module
