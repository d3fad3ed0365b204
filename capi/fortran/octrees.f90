! This module points Fortran arrays at a context's tree for gravity.
module nbor_octrees
  use, intrinsic :: iso_c_binding
  use nbor_c
  use nbor_results, only: or_nothing
  implicit none
  private
  public :: octree_from_c

  ! This is nbor_tree of nbor.h, whose name Fortran cannot tell from NBOR_TREE. It is valid until
  ! the context's next build_tree. A box has its lower corner in box(:, 1) and its upper one in
  ! box(:, 2).
  type, public :: nbor_octree
    integer :: particles = 0, nodes = 0, levels = 0, groups = 0
    integer(c_int32_t), pointer, contiguous :: order(:) => null(), level_starts(:) => null()
    real(c_double) :: bounds(3, 2) = 0

    ! These arrays are indexed by node.
    integer(c_int32_t), pointer, contiguous :: first_children(:) => null()
    integer(c_int32_t), pointer, contiguous :: child_counts(:) => null()
    integer(c_int32_t), pointer, contiguous :: starts(:) => null(), ends(:) => null()
    real(c_double), pointer, contiguous :: masses(:) => null(), centers(:, :) => null()
    real(c_double), pointer, contiguous :: moments(:, :) => null(), boxes(:, :, :) => null()
    real(c_double), pointer, contiguous :: softenings(:) => null(), opening_radii(:) => null()

    ! These arrays are indexed by group. With skip_interactions the last four are not associated.
    integer(c_int32_t), pointer, contiguous :: group_starts(:) => null()
    real(c_double), pointer, contiguous :: group_boxes(:, :, :) => null()
    integer(c_int64_t), pointer, contiguous :: accepted_offsets(:) => null()
    integer(c_int64_t), pointer, contiguous :: opened_offsets(:) => null()
    integer(c_int32_t), pointer, contiguous :: accepted_nodes(:) => null()
    integer(c_int32_t), pointer, contiguous :: opened_leaves(:) => null()

    type(nbor_c_tree) :: c
  end type

contains

  type(nbor_octree) function octree_from_c(c, accepted, opened) result(tree)
    type(nbor_c_tree), intent(in) :: c
    ! These are the lengths of accepted_nodes and opened_leaves.
    integer(c_int64_t), intent(in) :: accepted, opened

    tree%c = c
    tree%particles = int(c%particles)
    tree%nodes = int(c%nodes)
    tree%levels = int(c%levels)
    tree%groups = int(c%groups)
    tree%bounds = reshape(c%bounds, [3, 2])
    call c_f_pointer(or_nothing(c%order), tree%order, [tree%particles])
    call c_f_pointer(or_nothing(c%level_starts), tree%level_starts, [tree%levels + 1])
    call c_f_pointer(or_nothing(c%first_children), tree%first_children, [tree%nodes])
    call c_f_pointer(or_nothing(c%child_counts), tree%child_counts, [tree%nodes])
    call c_f_pointer(or_nothing(c%starts), tree%starts, [tree%nodes])
    call c_f_pointer(or_nothing(c%ends), tree%ends, [tree%nodes])
    call c_f_pointer(or_nothing(c%masses), tree%masses, [tree%nodes])
    call c_f_pointer(or_nothing(c%centers), tree%centers, [3, tree%nodes])
    call c_f_pointer(or_nothing(c%moments), tree%moments, [6, tree%nodes])
    call c_f_pointer(or_nothing(c%boxes), tree%boxes, [3, 2, tree%nodes])
    call c_f_pointer(or_nothing(c%softenings), tree%softenings, [tree%nodes])
    call c_f_pointer(or_nothing(c%opening_radii), tree%opening_radii, [tree%nodes])
    call c_f_pointer(or_nothing(c%group_starts), tree%group_starts, [tree%groups + 1])
    call c_f_pointer(or_nothing(c%group_boxes), tree%group_boxes, [3, 2, tree%groups])
    if (.not. c_associated(c%accepted_offsets)) return
    call c_f_pointer(c%accepted_offsets, tree%accepted_offsets, [tree%groups + 1])
    call c_f_pointer(c%opened_offsets, tree%opened_offsets, [tree%groups + 1])
    call c_f_pointer(or_nothing(c%accepted_nodes), tree%accepted_nodes, [accepted])
    call c_f_pointer(or_nothing(c%opened_leaves), tree%opened_leaves, [opened])
  end function
end module
