! gfortran computes the bounds of an absent array that is passed on, from whatever the stack holds.
! This is built with the module's source, unoptimized and with traps, as in a user's debug build.
program absent_arrays
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use nbor
  implicit none

  integer, parameter :: forms = 13
  real(real64), target :: x(3, 2) = reshape([0, 0, 0, 1, 0, 0], [3, 2])
  real(real32), target :: narrow(3, 2) = reshape([0, 0, 0, 1, 0, 0], [3, 2])
  integer(int64), target :: offsets(2) = [0, 2]
  integer(int64) :: wide_matrix(1, 2)
  integer(int32) :: matrix(1, 2)
  type(nbor_context) :: search
  type(nbor_system) :: system
  type(nbor_list) :: list
  integer :: form

  do form = 1, forms
    call call_after(huge(1_int64))
    call call_after(ibset(0_int64, 63))
  end do

contains

  subroutine call_after(word)
    integer(int64), intent(in) :: word

    call search%init(1.5_real64)
    system = nbor_system(x)
    if (form > 11) call search%build(system)
    call fill_stack(word)
    select case (form)
    case (1); system = nbor_system(x)
    case (2); system = nbor_system(narrow)
    case (3); system = nbor_system(x(1, :), x(2, :))
    case (4); system = nbor_system(narrow(1, :), narrow(2, :))
    case (5); system = nbor_system(c_loc(x), 2, NBOR_HOST)
    case (6); call nbor_set_batch(system, offsets)
    case (7); system = nbor_system(x, periodic=[NBOR_OPEN, NBOR_OPEN, NBOR_OPEN])
    case (8); call search%build(x)
    case (9); call search%build(narrow)
    case (10); call search%update(x)
    case (11); call search%update(narrow)
    case (12); call search%export(matrix)
    case (13); call search%export(wide_matrix)
    end select
    if (form < 8) call search%build(system)
    call search%get(list)
    if (list%entries /= 2) error stop 'failed: both directions of the pair'
    call search%free()
  end subroutine

  ! Recursive, so that the array is on the stack.
  recursive subroutine fill_stack(word)
    integer(int64), intent(in) :: word
    integer(int64), volatile :: words(4096)
    words = word
  end subroutine
end program
