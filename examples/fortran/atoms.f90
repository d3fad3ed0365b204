! The state of a run, in Lennard-Jones units with unit masses, and where it starts from.
module atoms
  use, intrinsic :: iso_fortran_env, only: int64, dp => real64
  implicit none
  private
  public :: dp, read_atoms, fcc_crystal, volume

  ! The arrays may be longer than count: the MPI program keeps its ghosts there.
  type, public :: atom_set
    integer :: count = 0
    real(dp) :: cell(3, 3) = 0 ! cell(:, k) is lattice vector k
    integer(int64), allocatable :: tags(:)
    real(dp), allocatable :: x(:, :), v(:, :), f(:, :)
  contains
    procedure :: reserve
  end type

contains

  ! Makes room for this many atoms and keeps those that are there.
  subroutine reserve(set, needed)
    class(atom_set), intent(inout) :: set
    integer, intent(in) :: needed
    integer :: capacity

    if (.not. allocated(set%tags)) allocate (set%tags(0), set%x(3, 0), set%v(3, 0), set%f(3, 0))
    if (needed <= size(set%tags)) return
    capacity = max(needed, 2*size(set%tags))
    set%tags = reshape(set%tags, [capacity], pad=[0_int64])
    set%x = reshape(set%x, [3, capacity], pad=[0.0_dp])
    set%v = reshape(set%v, [3, capacity], pad=[0.0_dp])
    set%f = reshape(set%f, [3, capacity], pad=[0.0_dp])
  end subroutine

  ! The file has the number of atoms, the three lattice vectors, and "tag x y z vx vy vz" for each
  ! atom. Of its atoms, the set gets every parts-th, from number part on, counted from 0.
  subroutine read_atoms(set, path, part, parts)
    type(atom_set), intent(out) :: set
    character(len=*), intent(in) :: path
    integer, intent(in) :: part, parts
    integer :: unit, total, i, k

    open (newunit=unit, file=path, status='old', action='read')
    read (unit, *) total, set%cell
    call set%reserve(total/parts + 1)
    do k = 0, total - 1
      i = set%count + 1
      if (mod(k, parts) == part) then
        read (unit, *) set%tags(i), set%x(:, i), set%v(:, i)
        set%count = i
      else
        read (unit, *)
      end if
    end do
    close (unit)
  end subroutine

  ! A cube of cells**3 unit cells, at rest.
  subroutine fcc_crystal(set, cells, density)
    type(atom_set), intent(out) :: set
    integer, intent(in) :: cells
    real(dp), intent(in) :: density
    integer, parameter :: basis(3, 0:3) = reshape([0, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1, 1], [3, 4])
    real(dp) :: spacing
    integer :: corner(3), k

    spacing = (4/density)**(1.0_dp/3)
    set%count = 4*cells**3
    call set%reserve(set%count)
    do k = 1, 3
      set%cell(k, k) = cells*spacing
    end do
    do k = 0, set%count - 1
      set%tags(k + 1) = k + 1
      corner = mod(k/(4*[1, cells, cells**2]), cells)
      set%x(:, k + 1) = spacing*(corner + basis(:, mod(k, 4))/2.0_dp)
    end do
  end subroutine

  pure real(dp) function volume(set)
    type(atom_set), intent(in) :: set

    associate (a => set%cell(:, 1), b => set%cell(:, 2), c => set%cell(:, 3))
      volume = abs(dot_product(a, cshift(b, 1)*cshift(c, 2) - cshift(b, 2)*cshift(c, 1)))
    end associate
  end function
end module
