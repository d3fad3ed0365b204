! The command line.
module arguments
  use atoms, only: dp
  implicit none
  private
  public :: word, number

contains

  ! Empty if there is no such argument.
  function word(position)
    integer, intent(in) :: position
    character(len=:), allocatable :: word
    integer :: length

    call get_command_argument(position, length=length)
    allocate (character(len=length) :: word)
    call get_command_argument(position, word)
  end function

  real(dp) function number(position)
    integer, intent(in) :: position
    character(len=:), allocatable :: text
    integer :: status

    text = word(position)
    read (text, *, iostat=status) number
    if (status /= 0) error stop '"'//text//'" is not a number'
  end function
end module
