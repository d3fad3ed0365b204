! The pieces of a time step: velocity Verlet, a thermostat and a barostat.
module dynamics
  use atoms
  implicit none
  private
  public :: half_kick, drift, thermostat, barostat, kinetic_energy, pressure, print_energies

  real(dp), parameter :: time_step = 0.005_dp
  real(dp), parameter :: thermostat_time = 0.5_dp
  real(dp), parameter :: barostat_time = 0.25_dp, compressibility = 0.1_dp

contains

  subroutine half_kick(set)
    type(atom_set), intent(inout) :: set
    set%v(:, :set%count) = set%v(:, :set%count) + time_step/2*set%f(:, :set%count)
  end subroutine

  subroutine drift(set)
    type(atom_set), intent(inout) :: set
    set%x(:, :set%count) = set%x(:, :set%count) + time_step*set%v(:, :set%count)
  end subroutine

  ! Langevin friction and noise, integrated exactly over one step.
  subroutine thermostat(set, temperature)
    type(atom_set), intent(inout) :: set
    real(dp), intent(in) :: temperature
    real(dp), parameter :: kept = exp(-time_step/thermostat_time)
    integer :: i, axis

    do i = 1, set%count
      do axis = 1, 3
        set%v(axis, i) = kept*set%v(axis, i) + sqrt((1 - kept**2)*temperature)*gaussian()
      end do
    end do
  end subroutine

  ! Stochastic cell rescaling: the logarithm of the volume relaxes, with thermal noise.
  subroutine barostat(set, virial, temperature, target_pressure)
    type(atom_set), intent(inout) :: set
    real(dp), intent(in) :: virial, temperature, target_pressure
    real(dp), parameter :: mobility = compressibility*time_step/barostat_time
    real(dp) :: strain, scale

    strain = mobility*(pressure(set, virial) - target_pressure) &
             + sqrt(2*temperature*mobility/volume(set))*gaussian()
    scale = exp(strain/3)
    set%cell = scale*set%cell
    set%x = scale*set%x
    set%v = set%v/scale
  end subroutine

  pure real(dp) function kinetic_energy(set)
    type(atom_set), intent(in) :: set
    kinetic_energy = sum(set%v(:, :set%count)**2)/2
  end function

  pure real(dp) function pressure(set, virial)
    type(atom_set), intent(in) :: set
    real(dp), intent(in) :: virial
    pressure = (2*kinetic_energy(set) + virial)/(3*volume(set))
  end function

  subroutine print_energies(step, potential, kinetic)
    integer, intent(in) :: step
    real(dp), intent(in) :: potential, kinetic
    print '("energy ", i0, 2es24.15)', step, potential, kinetic
  end subroutine

  real(dp) function gaussian()
    real(dp) :: uniform(2)

    call random_number(uniform)
    gaussian = sqrt(-2*log(1 - uniform(1)))*cos(2*acos(-1.0_dp)*uniform(2))
  end function
end module
