! The constant-energy run of md.f90 on several ranks, each with one domain and its ghosts.
!
!     mpirun -n 4 md_mpi START_FILE STEPS
program md_mpi
  use arguments
  use atoms
  use dynamics
  use lennard_jones
  use mpi_f08
  use nbor
  use nbor_mpi
  implicit none

  type(nbor_context) :: search
  type(nbor_mpi_context) :: domains
  type(atom_set), target :: set
  real(dp) :: energy, virial
  integer :: ghosts = 0, rank, ranks, step

  if (command_argument_count() /= 2) error stop 'usage: md_mpi START_FILE STEPS'
  call start()
  call rebuild()
  call update_forces()
  call print_totals(0)
  do step = 1, nint(number(2))
    call half_kick(set)
    call drift(set)
    call follow_atoms()
    call update_forces()
    call half_kick(set)
    call print_totals(step)
  end do
  call search%free()
  call domains%free()
  call MPI_Finalize()

contains

  ! Any rank may start with any atoms: the first migration sends them to their owners.
  subroutine start()
    type(nbor_options) :: options
    integer :: provided

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    if (provided < MPI_THREAD_FUNNELED) error stop 'this MPI does not allow threads'
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    options = list_options()
    call nbor_mpi_share_node(MPI_COMM_WORLD, options)
    call search%init(options)
    call domains%init(MPI_COMM_WORLD)
    call read_atoms(set, word(1), rank, ranks)
  end subroutine

  ! The owned atoms and this many ghosts.
  type(nbor_system) function with(ghost_count) result(system)
    integer, intent(in) :: ghost_count

    system = nbor_system(set%x(:, :set%count + ghost_count), set%cell, &
                         periodic=spread(NBOR_THROUGH_GHOSTS, 1, 3), ghost_count=ghost_count)
    call nbor_set_tags(system, set%tags)
  end function

  subroutine rebuild()
    integer :: owned

    owned = set%count
    call domains%plan_migration(with(0), owned)
    call set%reserve(owned)
    call domains%migrate([nbor_mpi_array(set%x, NBOR_MPI_POSITION), nbor_mpi_array(set%v), &
                          nbor_mpi_array(set%tags)])
    set%count = owned

    call domains%plan_ghosts(with(0), cutoff + skin, ghosts)
    call set%reserve(set%count + ghosts)
    call domains%forward([nbor_mpi_array(set%x, NBOR_MPI_POSITION), nbor_mpi_array(set%tags)], &
                         with(ghosts))
    call search%build(with(ghosts))
  end subroutine

  subroutine follow_atoms()
    logical :: stale

    call domains%forward([nbor_mpi_array(set%x, NBOR_MPI_POSITION)], with(ghosts))
    call domains%check(search, with(ghosts), stale)
    if (stale) call rebuild()
  end subroutine

  subroutine update_forces()
    type(nbor_list) :: list

    call search%get(list)
    call compute_forces(set, list, energy, virial)
    call domains%reverse([nbor_mpi_array(set%f)])
  end subroutine

  subroutine print_totals(step)
    integer, intent(in) :: step
    real(dp) :: totals(2)

    call MPI_Reduce([energy, kinetic_energy(set)], totals, 2, MPI_DOUBLE_PRECISION, MPI_SUM, 0, &
                    MPI_COMM_WORLD)
    if (rank == 0) call print_energies(step, totals(1), totals(2))
  end subroutine
end program
