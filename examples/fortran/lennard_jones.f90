! The Lennard-Jones potential with epsilon = sigma = 1, cut off with no shift.
module lennard_jones
  use atoms
  use nbor
  implicit none
  private
  public :: list_options, compute_forces

  real(dp), parameter, public :: cutoff = 2.5_dp, skin = 0.3_dp

contains

  ! The list that compute_forces reads.
  type(nbor_options) function list_options()
    list_options = nbor_options(cutoff=cutoff, skin=skin, pairs=NBOR_HALF, outputs=NBOR_SHIFTS)
  end function

  ! Both atoms of a pair get their force, ghosts too. virial is the sum of r . f over the pairs.
  subroutine compute_forces(set, list, energy, virial)
    type(atom_set), intent(inout) :: set
    type(nbor_list), intent(in) :: list
    real(dp), intent(out) :: energy, virial
    real(dp) :: d(3), r2, inverse6, pair_virial
    integer :: n, i, j, k

    set%f = 0
    energy = 0
    virial = 0
    do n = 1, list%rows
      i = list%row_order(n)
      do k = 1, list%counts(i)
        associate (slot => list%offsets(i) + k)
          j = list%neighbors(slot)
          d = set%x(:, j) - set%x(:, i) + matmul(set%cell, real(list%shifts(1:3, slot), dp))
        end associate
        r2 = sum(d**2)
        if (r2 >= cutoff**2) cycle ! in the skin
        inverse6 = 1/r2**3
        pair_virial = 24*inverse6*(2*inverse6 - 1)
        energy = energy + 4*inverse6*(inverse6 - 1)
        virial = virial + pair_virial
        set%f(:, i) = set%f(:, i) - pair_virial/r2*d
        set%f(:, j) = set%f(:, j) + pair_virial/r2*d
      end do
    end do
  end subroutine
end module
