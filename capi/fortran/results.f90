! This module points Fortran arrays at a context's list and cells.
module nbor_results
  use, intrinsic :: iso_c_binding
  use nbor_c
  implicit none
  private
  public :: from_c, or_host, or_nothing

  ! A list is valid until the context's next build, update or shrink. Outputs that were not asked
  ! for are not associated.
  type, public :: nbor_list
    integer :: rows = 0
    integer :: longest_row = 0
    integer(c_int64_t) :: entries = 0
    integer(c_int64_t) :: stride = 1
    integer(c_int32_t), pointer, contiguous :: counts(:) => null(), total_counts(:) => null()
    ! offsets(i) is the number of slots before row i.
    integer(c_int64_t), pointer, contiguous :: offsets(:) => null()
    ! These are the rows in the order in which they lie in memory, which is the fastest to loop in.
    integer(c_int32_t), pointer, contiguous :: row_order(:) => null()

    ! These arrays are indexed by slot.
    integer(c_int32_t), pointer, contiguous :: neighbors(:) => null(), row_indices(:) => null()
    integer(c_int32_t), pointer, contiguous :: shifts(:, :) => null()
    integer(c_int16_t), pointer, contiguous :: images(:) => null()
    real(c_double), pointer, contiguous :: vectors(:, :) => null(), distances(:) => null()
    real(c_float), pointer, contiguous :: vectors32(:, :) => null(), distances32(:) => null()

    ! These arrays are indexed by the values of images, which count from 0.
    real(c_double), pointer, contiguous :: image_vectors(:, :) => null()
    real(c_float), pointer, contiguous :: image_vectors32(:, :) => null()

    ! In the two matrix layouts, these show the neighbors as padded(k, i) and transposed(i, k).
    integer(c_int32_t), pointer, contiguous :: padded(:, :) => null()
    integer(c_int32_t), pointer :: transposed(:, :) => null()

    type(nbor_c_list) :: c
  contains
    procedure, non_overridable :: slot, row, moved
  end type

  ! This is nbor_cells of nbor.h, whose name Fortran cannot tell from NBOR_CELLS.
  type, public :: nbor_cell_list
    integer :: particles = 0, owned = 0, occupied = 0
    integer(c_int32_t), pointer, contiguous :: order(:) => null(), places(:) => null()
    integer(c_int32_t), pointer, contiguous :: owned_order(:) => null(), wraps(:, :) => null()

    integer(c_int64_t) :: grid(3) = 0
    real(c_double) :: origin(3) = 0, cell_size(3) = 0
    real(c_double) :: axes(3, 3) = 0 ! axes(:, k) is axis k

    integer(c_int64_t), pointer, contiguous :: coordinates(:, :) => null()
    integer(c_int32_t), pointer, contiguous :: starts(:) => null()
    integer(c_int64_t), pointer, contiguous :: neighbor_offsets(:) => null()
    integer(c_int32_t), pointer, contiguous :: neighbor_cells(:) => null()
    integer(c_int32_t), pointer, contiguous :: neighbor_shifts(:, :) => null()

    type(nbor_c_cells) :: c
  end type

  interface from_c
    module procedure list_from_c, cells_from_c
  end interface

  integer(c_int64_t), parameter :: three = 3

  ! An empty array points here instead of at NULL, so that it can be sized and sliced like any
  ! other.
  integer(c_int64_t), target :: nothing = 0

contains

  ! Returns the slot that holds entry k of row i.
  elemental integer(c_int64_t) function slot(list, i, k)
    class(nbor_list), intent(in) :: list
    integer, intent(in) :: i, k
    slot = list%offsets(i) + (k - 1)*list%stride + 1
  end function

  function row(list, i) result(neighbors)
    class(nbor_list), intent(in) :: list
    integer, intent(in) :: i
    integer(c_int32_t), pointer :: neighbors(:)
    neighbors => list%neighbors(slot(list, i, 1):slot(list, i, list%counts(i)):list%stride)
  end function

  ! Returns the entries that NBOR_MOVE_TO_END put behind row i.
  function moved(list, i) result(neighbors)
    class(nbor_list), intent(in) :: list
    integer, intent(in) :: i
    integer(c_int32_t), pointer :: neighbors(:)
    neighbors => list%neighbors(slot(list, i, list%counts(i) + 1): &
                                slot(list, i, list%total_counts(i)):list%stride)
  end function

  type(nbor_list) function list_from_c(c, is_csr) result(list)
    type(nbor_c_list), intent(in) :: c
    logical, intent(in) :: is_csr
    integer(c_int32_t), pointer, contiguous :: columns(:, :)

    list%c = c
    list%rows = int(c%rows)
    list%longest_row = int(c%longest_row)
    list%entries = c%entries
    list%stride = max(c%stride, 1_c_int64_t)
    call c_f_pointer(or_nothing(c%counts), list%counts, [c%rows])
    call c_f_pointer(or_nothing(c%total_counts), list%total_counts, [c%rows])
    call c_f_pointer(or_nothing(c%offsets), list%offsets, [c%rows + merge(1, 0, is_csr)])
    call c_f_pointer(or_nothing(c%row_order), list%row_order, [c%rows])
    call c_f_pointer(or_nothing(c%neighbors), list%neighbors, [c%slots])
    if (c%slots == 0 .or. (c%row_width > 0 .and. c%stride == 1)) &
        call c_f_pointer(or_nothing(c%neighbors), list%padded, [c%row_width, c%rows])
    if (c%slots == 0 .or. (c%row_width > 0 .and. c%stride >= c%rows)) then
      call c_f_pointer(or_nothing(c%neighbors), columns, [max(c%stride, c%rows), c%row_width])
      list%transposed => columns(:c%rows, :)
    end if

    if (has(c%shifts)) call c_f_pointer(or_nothing(c%shifts), list%shifts, [three, c%slots])
    if (has(c%row_indices)) call c_f_pointer(or_nothing(c%row_indices), list%row_indices, [c%slots])
    if (has(c%images)) call c_f_pointer(or_nothing(c%images), list%images, [c%slots])
    if (c%precision == NBOR_F64) then
      if (has(c%vectors)) call c_f_pointer(or_nothing(c%vectors), list%vectors, [three, c%slots])
      if (has(c%distances)) call c_f_pointer(or_nothing(c%distances), list%distances, [c%slots])
    else
      if (has(c%vectors)) call c_f_pointer(or_nothing(c%vectors), list%vectors32, [three, c%slots])
      if (has(c%distances)) call c_f_pointer(or_nothing(c%distances), list%distances32, [c%slots])
    end if
    if (c_associated(c%image_vectors)) call point_at_image_vectors(list)

  contains

    logical function has(output)
      type(c_ptr), intent(in) :: output
      has = c_associated(output) .or. c%slots == 0
    end function
  end function

  subroutine point_at_image_vectors(list)
    type(nbor_list), intent(inout) :: list
    real(c_double), pointer, contiguous :: doubles(:, :)
    real(c_float), pointer, contiguous :: floats(:, :)

    if (list%c%precision == NBOR_F64) then
      call c_f_pointer(list%c%image_vectors, doubles, [3, NBOR_IMAGE_COUNT])
      list%image_vectors(1:, 0:) => doubles
    else
      call c_f_pointer(list%c%image_vectors, floats, [3, NBOR_IMAGE_COUNT])
      list%image_vectors32(1:, 0:) => floats
    end if
  end subroutine

  type(nbor_cell_list) function cells_from_c(c, links) result(cells)
    type(nbor_c_cells), intent(in) :: c
    integer(c_int64_t), intent(in) :: links ! This is the length of neighbor_cells.

    cells%c = c
    cells%particles = int(c%particles)
    cells%owned = int(c%owned)
    cells%occupied = int(c%occupied)
    cells%grid = c%grid
    cells%origin = c%origin
    cells%cell_size = c%cell_size
    cells%axes = c%axes
    call c_f_pointer(or_nothing(c%order), cells%order, [c%particles])
    call c_f_pointer(or_nothing(c%places), cells%places, [c%particles])
    call c_f_pointer(or_nothing(c%owned_order), cells%owned_order, [c%owned])
    call c_f_pointer(or_nothing(c%wraps), cells%wraps, [three, c%particles])
    call c_f_pointer(or_nothing(c%coordinates), cells%coordinates, [three, c%occupied])
    call c_f_pointer(or_nothing(c%starts), cells%starts, [c%occupied + 1])
    call c_f_pointer(or_nothing(c%neighbor_offsets), cells%neighbor_offsets, [c%occupied + 1])
    call c_f_pointer(or_nothing(c%neighbor_cells), cells%neighbor_cells, [links])
    call c_f_pointer(or_nothing(c%neighbor_shifts), cells%neighbor_shifts, [three, links])
  end function

  type(c_ptr) function or_nothing(address)
    type(c_ptr), intent(in) :: address

    or_nothing = address
    if (.not. c_associated(address)) or_nothing = c_loc(nothing)
  end function

  integer(c_int32_t) function or_host(memory)
    integer(c_int32_t), intent(in), optional :: memory

    or_host = NBOR_HOST
    if (present(memory)) or_host = memory
  end function
end module
