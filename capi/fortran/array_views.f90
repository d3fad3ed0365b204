! A view says where an array or a section lies in memory, judging by the addresses of its elements.
! No element is read, so the array may be on a GPU. The dummy arguments are pointers because those
! are never copied.
module nbor_array_views
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: view_of, unplaced, element_address, within_one_element

  type, public :: array_view
    logical :: exists = .false. ! It is false for a pointer that is not associated.
    type(c_ptr) :: first = c_null_ptr ! It is null for an empty array.
    integer(c_int32_t) :: element_bytes = 0
    integer(c_int64_t) :: extent(2) = 1
    ! Strides are in bytes, and equal element_bytes where the extent is under 2.
    integer(c_int64_t) :: stride(2) = 0
    ! gfortran 12 passes a section of components, such as particles%y, at the address of the
    ! particle instead of its y. Such a section shows by the stride that it loses in a further call.
    ! bind(c) is no way out: there, particles%y moves the caller's own allocatable array.
    logical :: may_be_misplaced = .false.
  end type

  interface view_of
    module procedure vector_f32, vector_f64, vector_i32, vector_i64
    module procedure matrix_f32, matrix_f64, matrix_i32, matrix_i64
  end interface

contains

  ! Returns the address of element k along one dimension, counted from 1.
  type(c_ptr) function element_address(view, dim, k)
    type(array_view), intent(in) :: view
    integer, intent(in) :: dim, k

    element_address = view%first
    if (c_associated(view%first)) element_address = &
        transfer(as_number(view%first) + (k - 1)*int(view%stride(dim), c_intptr_t), view%first)
  end function

  ! This is true of two components of one array of a derived type, and never if the compiler
  ! misplaced them.
  elemental logical function within_one_element(a, b)
    type(array_view), intent(in) :: a, b

    associate (distance => abs(as_number(a%first) - as_number(b%first)))
      within_one_element = distance > 0 .and. distance < a%stride(1)
    end associate
  end function

  pure integer(c_intptr_t) function as_number(address)
    type(c_ptr), intent(in) :: address
    as_number = transfer(address, as_number)
  end function

  ! Returns a view with a shape but no address. Use it for an empty array that is no pointer: that
  ! may have no address, and view_of would take it for one that does not exist.
  type(array_view) function unplaced(extent, element_bits) result(view)
    integer(c_int64_t), intent(in) :: extent(:)
    integer, intent(in) :: element_bits

    view%exists = .true.
    view%element_bytes = element_bits/8
    view%extent(:size(extent)) = extent
    view%stride = view%element_bytes
  end function

  logical function has_elements(view)
    type(array_view), intent(in) :: view
    has_elements = view%exists .and. all(view%extent > 0)
  end function

  subroutine place_vector(view, first, last, last_as_passed_on)
    type(array_view), intent(inout) :: view
    type(c_ptr), intent(in) :: first, last, last_as_passed_on

    view%first = first
    if (view%extent(1) > 1) &
        view%stride(1) = (as_number(last) - as_number(first))/(view%extent(1) - 1)
    view%may_be_misplaced = .not. c_associated(last, last_as_passed_on)
  end subroutine

  subroutine place_matrix(view, column, row)
    type(array_view), intent(inout) :: view
    type(array_view), intent(in) :: column, row

    view%first = column%first
    view%stride = [column%stride(1), row%stride(1)]
    view%may_be_misplaced = column%may_be_misplaced .or. row%may_be_misplaced
  end subroutine

  type(array_view) function vector_f32(x) result(view)
    real(c_float), pointer, intent(in) :: x(:)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) &
        call place_vector(view, c_loc(x(lbound(x, 1))), c_loc(x(ubound(x, 1))), last_f32(x))
  end function

  type(c_ptr) function last_f32(x)
    real(c_float), intent(in), target :: x(:)
    last_f32 = c_loc(x(size(x, kind=c_int64_t)))
  end function

  type(array_view) function matrix_f32(x) result(view)
    real(c_float), pointer, intent(in) :: x(:, :)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) &
        call place_matrix(view, vector_f32(x(:, lbound(x, 2))), vector_f32(x(lbound(x, 1), :)))
  end function

  type(array_view) function vector_f64(x) result(view)
    real(c_double), pointer, intent(in) :: x(:)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) &
        call place_vector(view, c_loc(x(lbound(x, 1))), c_loc(x(ubound(x, 1))), last_f64(x))
  end function

  type(c_ptr) function last_f64(x)
    real(c_double), intent(in), target :: x(:)
    last_f64 = c_loc(x(size(x, kind=c_int64_t)))
  end function

  type(array_view) function matrix_f64(x) result(view)
    real(c_double), pointer, intent(in) :: x(:, :)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) &
        call place_matrix(view, vector_f64(x(:, lbound(x, 2))), vector_f64(x(lbound(x, 1), :)))
  end function

  type(array_view) function vector_i32(x) result(view)
    integer(c_int32_t), pointer, intent(in) :: x(:)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) &
        call place_vector(view, c_loc(x(lbound(x, 1))), c_loc(x(ubound(x, 1))), last_i32(x))
  end function

  type(c_ptr) function last_i32(x)
    integer(c_int32_t), intent(in), target :: x(:)
    last_i32 = c_loc(x(size(x, kind=c_int64_t)))
  end function

  type(array_view) function matrix_i32(x) result(view)
    integer(c_int32_t), pointer, intent(in) :: x(:, :)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) &
        call place_matrix(view, vector_i32(x(:, lbound(x, 2))), vector_i32(x(lbound(x, 1), :)))
  end function

  type(array_view) function vector_i64(x) result(view)
    integer(c_int64_t), pointer, intent(in) :: x(:)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) &
        call place_vector(view, c_loc(x(lbound(x, 1))), c_loc(x(ubound(x, 1))), last_i64(x))
  end function

  type(c_ptr) function last_i64(x)
    integer(c_int64_t), intent(in), target :: x(:)
    last_i64 = c_loc(x(size(x, kind=c_int64_t)))
  end function

  type(array_view) function matrix_i64(x) result(view)
    integer(c_int64_t), pointer, intent(in) :: x(:, :)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) &
        call place_matrix(view, vector_i64(x(:, lbound(x, 2))), vector_i64(x(lbound(x, 1), :)))
  end function
end module
