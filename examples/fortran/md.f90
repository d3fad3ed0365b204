! Lennard-Jones molecular dynamics in one process.
!
!     md npt TEMPERATURE PRESSURE STEPS     melts a crystal of 500 atoms and holds it there
!     md nve START_FILE STEPS               prints the energies of each step
program md
  use arguments
  use atoms
  use dynamics
  use lennard_jones
  use nbor
  implicit none

  type(nbor_context) :: search
  type(atom_set) :: set
  real(dp) :: energy, virial

  call search%init(list_options())
  if (command_argument_count() == 4) then
    if (word(1) /= 'npt') call usage()
    call run_npt(number(2), number(3), nint(number(4)))
  else if (command_argument_count() == 3) then
    if (word(1) /= 'nve') call usage()
    call run_nve(word(2), nint(number(3)))
  else
    call usage()
  end if
  call search%free()

contains

  subroutine usage()
    error stop 'usage: md npt TEMPERATURE PRESSURE STEPS, or md nve START_FILE STEPS'
  end subroutine

  ! update searches only when the motion and the change of the cell have used up the skin.
  subroutine update_forces()
    type(nbor_list) :: list

    call search%update(set%x(:, :set%count), set%cell)
    call search%get(list)
    call compute_forces(set, list, energy, virial)
  end subroutine

  subroutine run_nve(path, steps)
    character(len=*), intent(in) :: path
    integer, intent(in) :: steps
    integer :: step

    call read_atoms(set, path, part=0, parts=1)
    call update_forces()
    call print_energies(0, energy, kinetic_energy(set))
    do step = 1, steps
      call half_kick(set)
      call drift(set)
      call update_forces()
      call half_kick(set)
      call print_energies(step, energy, kinetic_energy(set))
    end do
  end subroutine

  subroutine run_npt(temperature, target_pressure, steps)
    real(dp), intent(in) :: temperature, target_pressure
    integer, intent(in) :: steps
    type(nbor_statistics) :: statistics
    real(dp) :: now(3), total(3)
    integer :: step

    if (temperature < 0 .or. steps < 1) call usage()
    call random_init(repeatable=.true., image_distinct=.false.)
    call fcc_crystal(set, cells=5, density=0.9_dp)
    call update_forces()
    print '(a6, 3a12)', 'step', 'temperature', 'pressure', 'density'
    total = 0
    do step = 1, steps
      call thermostat(set, temperature)
      call half_kick(set)
      call drift(set)
      call barostat(set, virial, temperature, target_pressure)
      call update_forces()
      call half_kick(set)

      now = [2*kinetic_energy(set)/(3*set%count), pressure(set, virial), set%count/volume(set)]
      if (step > steps/2) total = total + now
      if (mod(step, 200) == 0) print '(i6, 3f12.4)', step, now
    end do

    call search%get_statistics(statistics)
    print '(a6, 3f12.4, a)', 'mean', total/(steps - steps/2), '  over the second half'
    print '("lists ", i0, " built ", i0, " reused")', statistics%builds, statistics%reuses
  end subroutine
end program
