! The module nbor_mpi, on 3 ranks: every form of array, and errors.
program test_module
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use mpi_f08
  use nbor
  use nbor_mpi
  implicit none

  integer, parameter :: side = 6, room = 1000, ghosted(3) = NBOR_THROUGH_GHOSTS
  real(real64), parameter :: cell(3, 3) = reshape([side, 0, 0, 0, side, 0, 0, 0, side], [3, 3])
  real(real64), target :: x(room, 3), weight(room), pull(2, room)
  real(real32), target :: single(3, room), charge(room)
  integer(int64), target :: tags(room), bonds(2, room)
  integer(int32), target :: images(3, room), types(room)
  type(nbor_mpi_context) :: mpi
  type(nbor_context) :: search
  integer :: threading, rank, ranks, n, ghosts

  call MPI_Init_thread(MPI_THREAD_FUNNELED, threading)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call mpi%init(MPI_COMM_WORLD, nbor_mpi_options(grid=[1, ranks, 1]))
  call deal_lattice()
  call decompose()
  call check_payload()
  call check_sums()
  call check_list()
  call check_errors()
  call check_component()
  call check_by_address()
  call mpi%free()
  call MPI_Finalize()

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(len=*), intent(in) :: what
    if (.not. condition) error stop what
  end subroutine

  integer function total(own)
    integer, intent(in) :: own
    call MPI_Allreduce(own, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  end function

  ! Partly outside the cell.
  function site(tag)
    integer(int64), intent(in) :: tag
    integer :: site(3)
    site = mod(int(tag)/[1, side, side**2], side) - 2
  end function

  subroutine deal_lattice()
    integer :: tag

    n = 0
    ghosts = 0
    do tag = rank, side**3 - 1, ranks
      n = n + 1
      tags(n) = tag
      x(n, :) = site(tags(n))
      single(:, n) = site(tags(n))
      images(:, n) = 0
      types(n) = -tag
      bonds(:, n) = [2*tag, 3*tag]
      charge(n) = tag
    end do
  end subroutine

  type(nbor_system) function view()
    view = nbor_system(x(:n + ghosts, :), cell, ghosted, particle_dim=1, ghost_count=ghosts)
  end function

  subroutine decompose()
    type(nbor_mpi_array) :: state(9)
    type(nbor_mpi_statistics) :: seen
    integer :: axis

    state = [(nbor_mpi_array(x(:, axis), NBOR_MPI_POSITION, first_axis=axis), axis=1, 3), &
             nbor_mpi_array(single, NBOR_MPI_POSITION), nbor_mpi_array(images, NBOR_MPI_IMAGE), &
             nbor_mpi_array(tags), nbor_mpi_array(types), nbor_mpi_array(bonds), &
             nbor_mpi_array(charge)]
    call mpi%plan_migration(view(), n, NBOR_MPI_BY_COUNT)
    call mpi%migrate(state)
    call mpi%plan_ghosts(view(), 1.25_real64, ghosts)
    call mpi%forward(state(:5), view())
    call mpi%forward(state(6:))
    call mpi%get_statistics(seen)
    call check(n == side**3/ranks .and. seen%count == n, 'balance')
    call check(ghosts > 0 .and. seen%ghost_count == ghosts .and. seen%grid(2) == ranks, 'ghosts')
  end subroutine

  subroutine check_payload()
    integer :: i

    do i = 1, n + ghosts
      call check(all(nint(x(i, :)) + side*images(:, i) == site(tags(i))), 'positions and images')
      call check(all(nint(single(:, i)) == nint(x(i, :))), 'real32 positions')
      call check(types(i) == -tags(i) .and. nint(charge(i)) == tags(i), 'vectors')
      call check(all(bonds(:, i) == [2, 3]*tags(i)), 'matrices')
    end do
  end subroutine

  subroutine check_sums()
    weight = 1
    pull = 2
    call mpi%reverse([nbor_mpi_array(weight), nbor_mpi_array(pull(2, :))])
    call check(total(nint(sum(weight(:n)))) == total(n + ghosts), 'sums')
    call check(all(nint(pull(2, :n)) == 2*nint(weight(:n))), 'sums in a section')
    call check(all(nint(pull(1, :)) == 2), 'outside the section')
  end subroutine

  subroutine check_list()
    type(nbor_options) :: options
    type(nbor_mpi_share) :: share
    type(nbor_list) :: list
    logical :: stale

    options = nbor_options(cutoff=1.05_real64, skin=0.2_real64, backend=NBOR_CPU)
    call nbor_mpi_share_node(MPI_COMM_WORLD, options, share)
    call check(share%node_ranks == ranks .and. options%max_bytes == share%host_bytes, 'share')
    call search%init(options)
    call search%build(view())
    call search%get(list)
    call check(size(list%counts) == n .and. all(list%counts == 6), 'neighbors')
    call mpi%check(search, view(), stale)
    call check(.not. stale, 'fresh')
    if (rank == 1) x(1, 1) = x(1, 1) + 0.15_real64
    call mpi%check(search, view(), stale)
    call check(stale, 'stale')
    call search%free()
  end subroutine

  subroutine check_errors()
    character(len=300) :: errmsg
    type(nbor_system) :: wrong
    integer :: stat, count
    logical :: stale

    call mpi%forward([nbor_mpi_array(tags(:merge(5, room, rank == 1)))], stat=stat, errmsg=errmsg)
    call check(stat == NBOR_TOO_SMALL .and. index(errmsg, 'rank 1: ') == 1, 'a short array')
    call mpi%forward([nbor_mpi_array(images(1:3:2, :))], stat=stat)
    call check(stat == NBOR_INVALID_ARGUMENT, 'components that are not side by side')
    count = n
    call mpi%plan_migration(nbor_system(x(:n, :), cell, ghosted, merge(7, 1, rank == 2)), count, &
                            stat=stat, errmsg=errmsg)
    call check(stat == NBOR_INVALID_ARGUMENT, 'a system described wrongly')
    call check(index(errmsg, 'rank 2: particle_dim') == 1, 'the reason for that')
    wrong = nbor_system(x(:n, :), cell, ghosted, merge(7, 1, rank == 2))
    call mpi%plan_ghosts(wrong, 1.25_real64, count, stat, errmsg)
    call check(index(errmsg, 'rank 2: particle_dim') == 1, 'the reason in a plan of ghosts')
    call search%init(1.0_real64)
    call mpi%check(search, wrong, stale, stat, errmsg)
    call check(stale .and. index(errmsg, 'rank 2: particle_dim') == 1, 'the reason in a check')
    call search%free()
    call mpi%forward([nbor_mpi_array(tags(:merge(5, room, rank == 1)))], wrong, stat, errmsg)
    call check(stat == NBOR_TOO_SMALL .and. index(errmsg, 'rank 1: ') == 1, 'two mistakes at once')
    call check_deferred(wrong)
    stat = merge(33, 0, rank == 2)
    errmsg = 'no disk'
    call mpi%agree(stat, errmsg)
    call check(stat == 33 .and. errmsg == 'rank 2: no disk', 'agreement')
  end subroutine

  subroutine check_deferred(wrong)
    type(nbor_system), intent(in) :: wrong
    type(nbor_mpi_context) :: deferring
    character(len=300) :: errmsg
    real(real64), target :: none(3, 1)
    integer :: stat, count

    count = 0
    call deferring%init(MPI_COMM_WORLD, nbor_mpi_options(defer_errors=1))
    call deferring%plan_migration(nbor_system(none(:, :0), cell, ghosted), count)
    call deferring%plan_ghosts(nbor_system(none(:, :0), cell, ghosted), 1.0_real64, count)
    if (rank == 2) call deferring%forward([nbor_mpi_array(none)], wrong, stat)
    if (rank /= 2) call deferring%forward([nbor_mpi_array(none)], stat=stat)
    call check(stat == NBOR_OK, 'a deferred mistake')
    errmsg = ''
    call deferring%agree(stat, errmsg)
    call check(stat == NBOR_INVALID_ARGUMENT .and. index(errmsg, 'rank 2: ') == 1, 'its report')
    call deferring%free()
  end subroutine

  ! gfortran 12 can neither pass such a section at its own address nor through bind(c).
  subroutine check_component()
    use, intrinsic :: iso_c_binding, only: c_associated, c_loc, c_ptr
    type :: particle
      real(real64) :: mass, charge
    end type
    type(particle), allocatable, target :: p(:)
    type(nbor_mpi_array) :: array
    type(c_ptr) :: start

    allocate (p(room))
    start = c_loc(p)
    array = nbor_mpi_array(p%charge)
    call check(c_associated(start, c_loc(p)), 'the array of particles stays where it was')
    call check(array%c%stride < 0 .or. c_associated(array%c%data, c_loc(p(1)%charge)), &
               'a component is refused or found')
  end subroutine

  ! The optimizer must allow for a write through the address inside an nbor_mpi_array.
  subroutine check_by_address()
    use, intrinsic :: iso_c_binding, only: c_loc
    type(nbor_mpi_context) :: alone
    type(nbor_mpi_array) :: arrays(1)
    real(real64), target :: position(3)
    integer :: count

    position = side + 1
    count = 1
    arrays(1)%c%data = c_loc(position)
    arrays(1)%c%components = 3
    arrays(1)%c%kind = NBOR_MPI_POSITION
    call alone%init(MPI_COMM_SELF)
    call alone%plan_migration(nbor_system(c_loc(position), 1, NBOR_HOST, cell, ghosted), count)
    call alone%migrate(arrays)
    call check(nint(position(1)) == 1, 'a position given by its address is wrapped')
    call alone%free()
  end subroutine
end program
