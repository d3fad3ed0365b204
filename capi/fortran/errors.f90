! Failures are reported as ALLOCATE reports them: through stat and errmsg, or by stopping.
module nbor_errors
  use, intrinsic :: iso_c_binding, only: c_char, c_f_pointer, c_int32_t, c_int64_t, c_ptr, c_size_t
  use nbor_c
  implicit none
  private
  public :: report, fail, from_c_string, decimal

  interface decimal
    module procedure decimal_32, decimal_64
  end interface

  interface
    function strlen(text) bind(c, name='strlen') result(length)
      import
      type(c_ptr), value :: text
      integer(c_size_t) :: length
    end function
  end interface

contains

  ! Passes on what a function of the C API returned.
  subroutine report(status, stat, errmsg)
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    character(len=:), allocatable :: message

    if (status == NBOR_OK) then
      if (present(stat)) stat = NBOR_OK
    else
      call from_c_string(nbor_c_last_error(), message)
      call fail(status, message, stat, errmsg)
    end if
  end subroutine

  subroutine fail(status, message, stat, errmsg)
    integer(c_int32_t), intent(in) :: status
    character(len=*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg

    if (.not. present(stat)) error stop 'nbor: '//message
    stat = status
    if (present(errmsg)) errmsg = message
  end subroutine

  ! This is not a function, because gfortran keeps the length of a deferred-length result in static
  ! memory, which all threads would share.
  subroutine from_c_string(address, text)
    type(c_ptr), intent(in) :: address
    character(len=:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(address, letters, [strlen(address)])
    allocate (character(len=size(letters)) :: text)
    text(:) = transfer(letters, text)
  end subroutine

  pure character(len=20) function decimal_64(number)
    integer(c_int64_t), intent(in) :: number
    write (decimal_64, '(i0)') number
  end function

  pure character(len=20) function decimal_32(number)
    integer(c_int32_t), intent(in) :: number
    write (decimal_32, '(i0)') number
  end function
end module
