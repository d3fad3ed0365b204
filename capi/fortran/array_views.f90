! Where an array or a section lies in memory, from the addresses of its elements. No element is
! read, so the array may be on a GPU. The dummies are pointers because those are never copied.
module nbor_array_views
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: view_of, element_address

  type, public :: array_view
    logical :: exists = .false. ! false for a pointer that is not associated
    type(c_ptr) :: first = c_null_ptr ! null for an empty array
    integer(c_int32_t) :: element_bytes = 0
    integer(c_int64_t) :: extent(2) = 1
    integer(c_int64_t) :: stride(2) = 0 ! in bytes; element_bytes where the extent is under 2
  end type

  interface view_of
    module procedure vector_f32, vector_f64, vector_i32, vector_i64
    module procedure matrix_f32, matrix_f64, matrix_i32, matrix_i64
  end interface

contains

  ! The address of element k along one dimension, counted from 1.
  type(c_ptr) function element_address(view, dim, k)
    type(array_view), intent(in) :: view
    integer, intent(in) :: dim, k

    element_address = view%first
    if (c_associated(view%first)) element_address = &
        transfer(as_number(view%first) + (k - 1)*int(view%stride(dim), c_intptr_t), view%first)
  end function

  integer(c_intptr_t) function as_number(address)
    type(c_ptr), intent(in) :: address
    as_number = transfer(address, as_number)
  end function

  type(array_view) function unplaced(extent, element_bits) result(view)
    integer(c_int64_t), intent(in) :: extent(:)
    integer, intent(in) :: element_bits

    view%exists = .true.
    view%element_bytes = element_bits/8
    view%extent(:size(extent)) = extent
    view%stride = view%element_bytes
  end function

  ! last is the end of the line that starts at first and runs along dim.
  subroutine place(view, dim, first, last)
    type(array_view), intent(inout) :: view
    integer, intent(in) :: dim
    type(c_ptr), intent(in) :: first, last

    view%first = first
    if (view%extent(dim) > 1) &
        view%stride(dim) = (as_number(last) - as_number(first))/(view%extent(dim) - 1)
  end subroutine

  type(array_view) function vector_f32(x) result(view)
    real(c_float), pointer, intent(in) :: x(:)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) call place(view, 1, c_loc(x(lbound(x, 1))), c_loc(x(ubound(x, 1))))
  end function

  type(array_view) function matrix_f32(x) result(view)
    real(c_float), pointer, intent(in) :: x(:, :)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (.not. has_elements(view)) return
    associate (i => lbound(x, 1), j => lbound(x, 2))
      call place(view, 1, c_loc(x(i, j)), c_loc(x(ubound(x, 1), j)))
      call place(view, 2, c_loc(x(i, j)), c_loc(x(i, ubound(x, 2))))
    end associate
  end function

  type(array_view) function vector_f64(x) result(view)
    real(c_double), pointer, intent(in) :: x(:)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) call place(view, 1, c_loc(x(lbound(x, 1))), c_loc(x(ubound(x, 1))))
  end function

  type(array_view) function matrix_f64(x) result(view)
    real(c_double), pointer, intent(in) :: x(:, :)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (.not. has_elements(view)) return
    associate (i => lbound(x, 1), j => lbound(x, 2))
      call place(view, 1, c_loc(x(i, j)), c_loc(x(ubound(x, 1), j)))
      call place(view, 2, c_loc(x(i, j)), c_loc(x(i, ubound(x, 2))))
    end associate
  end function

  type(array_view) function vector_i32(x) result(view)
    integer(c_int32_t), pointer, intent(in) :: x(:)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) call place(view, 1, c_loc(x(lbound(x, 1))), c_loc(x(ubound(x, 1))))
  end function

  type(array_view) function matrix_i32(x) result(view)
    integer(c_int32_t), pointer, intent(in) :: x(:, :)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (.not. has_elements(view)) return
    associate (i => lbound(x, 1), j => lbound(x, 2))
      call place(view, 1, c_loc(x(i, j)), c_loc(x(ubound(x, 1), j)))
      call place(view, 2, c_loc(x(i, j)), c_loc(x(i, ubound(x, 2))))
    end associate
  end function

  type(array_view) function vector_i64(x) result(view)
    integer(c_int64_t), pointer, intent(in) :: x(:)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (has_elements(view)) call place(view, 1, c_loc(x(lbound(x, 1))), c_loc(x(ubound(x, 1))))
  end function

  type(array_view) function matrix_i64(x) result(view)
    integer(c_int64_t), pointer, intent(in) :: x(:, :)

    if (associated(x)) view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (.not. has_elements(view)) return
    associate (i => lbound(x, 1), j => lbound(x, 2))
      call place(view, 1, c_loc(x(i, j)), c_loc(x(ubound(x, 1), j)))
      call place(view, 2, c_loc(x(i, j)), c_loc(x(i, ubound(x, 2))))
    end associate
  end function

  logical function has_elements(view)
    type(array_view), intent(in) :: view
    has_elements = view%exists .and. all(view%extent > 0)
  end function
end module
