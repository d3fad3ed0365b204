! Device pointers pass through. The emulated GPU's memory faults when the host touches it.
program device
  use, intrinsic :: iso_c_binding
  use support
  implicit none

  type(nbor_context) :: search
  real(real64), target :: xyzw(4, n)
  real(real64), pointer :: on_device(:, :)
  type(c_ptr) :: address

  xyzw(1:3, :) = points()
  xyzw(4, :) = 1 + xyzw(1, :)/8
  call search%init(cutoff, backend=NBOR_CUDA, layout=NBOR_CSR)
  address = uploaded(c_loc(xyzw), c_sizeof(xyzw))
  call c_f_pointer(address, on_device, [4, n])

  call search%build(nbor_system(address, n, NBOR_DEVICE, cell, stride=32))
  call expect_pairs(search, pairs(), 'a device address')
  call list_on_device()
  call export_to_host()
  call cells_on_device()
  call tree_on_device()
  call queued_update()
  call particle_arrays_on_device()
  call search%deallocate(NBOR_DEVICE, address)
  call search%free()

contains

  type(c_ptr) function uploaded(source, bytes)
    type(c_ptr), intent(in) :: source
    integer(int64), intent(in) :: bytes

    call search%allocate(NBOR_DEVICE, bytes, uploaded)
    call search%copy(NBOR_DEVICE, uploaded, NBOR_HOST, source, bytes)
  end function

  function downloaded(array) result(values)
    integer, pointer, contiguous, intent(in) :: array(:)
    integer, allocatable, target :: values(:)

    allocate (values(size(array)))
    call search%copy(NBOR_HOST, c_loc(values), NBOR_DEVICE, c_loc(array), 4*size(array, kind=int64))
  end function

  subroutine list_on_device()
    type(nbor_list) :: there, here

    call search%get(there, NBOR_DEVICE)
    call search%get(here)
    call expect(there%c%memory == NBOR_DEVICE, 'the list stays on the device')
    call expect(all(downloaded(there%counts) == here%counts), 'counts on the device')
    associate (neighbors => downloaded(there%neighbors))
      call expect(all(neighbors(:there%entries) == here%neighbors(:here%entries)), 'neighbors')
    end associate
  end subroutine

  subroutine export_to_host()
    integer :: list(-3:n, n), expected(n, n), i

    expected = pairs()
    call search%export(list, leading_words=4)
    do i = 1, n
      call expect(all(tally(list(1:list(0, i), i)) == expected(:, i)), 'an export to the host')
    end do
  end subroutine

  subroutine cells_on_device()
    type(nbor_cell_list) :: there, here

    call search%get_cells(there, NBOR_DEVICE)
    call search%get_cells(here)
    call expect(size(there%neighbor_cells) == size(here%neighbor_cells), 'the number of links')
    call expect(all(downloaded(there%neighbor_cells) == here%neighbor_cells), 'cells')
  end subroutine

  subroutine tree_on_device()
    type(nbor_system) :: system
    type(nbor_octree) :: there, here

    system = nbor_system(on_device(1:3, :), memory=NBOR_DEVICE)
    call nbor_set_masses(system, on_device(4, :))
    call search%build_tree(system, theta=1.5_real64, leaf_size=2, group_size=4)
    call search%get_tree(there, NBOR_DEVICE)
    call search%get_tree(here)
    call expect(abs(here%masses(1) - sum(xyzw(4, :))) < 1e-12, 'masses on the device')
    call expect(size(there%accepted_nodes) == here%accepted_offsets(here%groups + 1), 'accepted')
    call expect(all(downloaded(there%opened_leaves) == here%opened_leaves), 'opened leaves')
  end subroutine

  subroutine queued_update()
    real(real64), target :: moved(3)
    real(real64) :: x(3, n)

    x = points()
    moved = x(:, 1) + 0.75
    x(:, 1) = moved
    call search%build(nbor_system(on_device(1:3, :), cell, memory=NBOR_DEVICE))
    call search%copy(NBOR_DEVICE, address, NBOR_HOST, c_loc(moved), c_sizeof(moved))
    call search%enqueue(nbor_system(on_device(1:3, :), cell, memory=NBOR_DEVICE))
    call search%wait()
    call expect_pairs(search, pairs(x), 'a queued update of a section')
    call search%copy(NBOR_DEVICE, address, NBOR_HOST, c_loc(xyzw), c_sizeof(xyzw))
  end subroutine

  ! Radii as the fourth coordinate, and CSR exclusions that bond 2k - 1 and 2k.
  subroutine particle_arrays_on_device()
    integer(int64), target :: bonds(2*n + 1)
    integer(int64), pointer :: bonds_on_device(:)
    type(nbor_system) :: system
    integer :: expected(n, n), i

    bonds = [(i, i=0, n), (i + 1, i, i=1, n, 2)]
    call c_f_pointer(uploaded(c_loc(bonds), c_sizeof(bonds)), bonds_on_device, shape(bonds))
    expected = images_within(xyzw(1:3, :), cell, [.true., .true., .true.], spread(xyzw(4, :), 1, n))
    do i = 1, n
      expected(bonds(n + 1 + i), i) = 0
    end do

    system = nbor_system(on_device(1, :), on_device(2, :), on_device(3, :), cell, &
                         memory=NBOR_DEVICE)
    call nbor_set_radii(system, on_device(4, :))
    call nbor_set_exclusions(system, bonds_on_device(n + 2:), bonds_on_device(:n + 1))
    call search%set_options(nbor_options(backend=NBOR_CUDA, radius_rule=NBOR_RADIUS_OWN))
    call search%build(system)
    call expect_pairs(search, expected, 'radii and exclusions on the device')
    call search%deallocate(NBOR_DEVICE, c_loc(bonds_on_device))
  end subroutine
end program
