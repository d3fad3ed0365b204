! What the tree serves: batches, two point sets, nearest neighbors and gravity.
program trees
  use support
  implicit none

  type(nbor_context) :: search
  real(real64), target :: x(3, n)

  x = points()
  call refitted_tree()
  call batch()
  call mistakes_in_a_batch()
  call two_sets()
  call nearest_neighbors()
  call gravity()
  call trees_without_interactions()
  call search%free()

contains

  subroutine refitted_tree()
    type(nbor_statistics) :: statistics

    call search%init(nbor_options(cutoff=cutoff, method=NBOR_TREE, leaf_size=4, refits=1))
    call search%build(x, cell)
    call search%build(x, cell)
    call expect_pairs(search, pairs(), 'the tree')
    call search%get_statistics(statistics)
    call expect(statistics%method == NBOR_TREE .and. statistics%leaf_size == 4, 'its options')
    call expect(statistics%index_builds == 1 .and. statistics%refits == 1, 'a sort and a refit')
  end subroutine

  subroutine batch()
    integer(int64), target :: offsets(0:3)
    real(real64), target :: cells(3, 3, 3)
    integer, target :: periodic(3, 3)
    type(nbor_system) :: system

    offsets = [0, 25, 25, n]
    cells = reshape([cell, cell, 0.9_real64*transpose(cell)], shape(cells))
    periodic = reshape([1, 0, 1, 0, 0, 0, 0, 1, 1], shape(periodic))
    call search%init(cutoff)

    system = nbor_system(x, cell)
    call nbor_set_batch(system, offsets)
    call search%build(system)
    call expect_pairs(search, joined(pairs(), pairs()), 'one cell for all')

    system = nbor_system(x)
    call nbor_set_batch(system, offsets, cells)
    call search%build(system)
    call expect_pairs(search, joined(pairs(), pairs(h=cells(:, :, 3))), 'a cell each')

    call nbor_set_batch(system, offsets, cells, periodic)
    call search%build(system)
    call expect_pairs(search, joined(pairs(periodic=periodic(:, 1) == 1), &
                                     pairs(h=cells(:, :, 3), periodic=periodic(:, 3) == 1)), &
                      'axes of their own')
  end subroutine

  function joined(first, last) result(images)
    integer, intent(in) :: first(n, n), last(n, n)
    integer :: images(n, n)

    images = 0
    images(:25, :25) = first(:25, :25)
    images(26:, 26:) = last(26:, 26:)
  end function

  subroutine mistakes_in_a_batch()
    integer(int64), target :: offsets(3)
    real(real64), target :: cells(3, 3, 3), padded(4, 3, 2)
    real(real64), pointer :: missing(:, :, :)
    integer, target :: periodic(3, 3)

    offsets = [0, 25, n]
    missing => null()
    call expect_refused(offsets(:1), cells, periodic, 'offsets has length 1')
    call expect_refused(offsets(::2), cells, periodic, 'offsets must be contiguous')
    call expect_refused(offsets, missing, periodic, 'cells is not allocated')
    call expect_refused(offsets, cells(:2, :2, :), periodic, '(3, 3, systems)')
    call expect_refused(offsets, cells(:, :, :1), periodic, 'of cells has length 1, but 2')
    call expect_refused(offsets, cells(:, :, ::2), periodic, 'cells must be contiguous')
    call expect_refused(offsets, padded(:3, :, :), periodic, 'cells must be contiguous')
    call expect_refused(offsets, cells, periodic(:2, :), 'periodic has 2 values per system')
    call expect_refused(offsets, cells, periodic(:, :1), 'periodic has length 1')
    call expect_refused(offsets, cells, periodic(:, ::2), 'periodic must be contiguous')
  end subroutine

  subroutine expect_refused(offsets, cells, periodic, words)
    integer(int64), pointer, intent(in) :: offsets(:)
    real(real64), pointer, intent(in) :: cells(:, :, :)
    integer, pointer, intent(in) :: periodic(:, :)
    character(len=*), intent(in) :: words
    type(nbor_system) :: system

    system = nbor_system(x)
    call nbor_set_batch(system, offsets, cells, periodic)
    call search%build(system, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, words)
  end subroutine

  subroutine two_sets()
    type(nbor_list) :: list
    integer :: images(n, n), expected(n, n)

    call search%init(cutoff, layout=NBOR_CSR)
    call search%search(nbor_system(x), stat, errmsg)
    call expect_error(NBOR_NO_LIST, 'nbor_build_index')
    call search%build_index(nbor_system(x(:, :40), cell))
    call search%search(nbor_system(x(:, 41:)))
    images = pairs()
    expected = 0
    expected(:40, :20) = images(:40, 41:)
    call expect_pairs(search, expected, 'rows for one set, indices into the other')
    call search%get(list)
    call expect(list%rows == 20 .and. size(list%offsets) == 21, 'the offsets of CSR')
  end subroutine

  subroutine nearest_neighbors()
    type(nbor_list) :: list
    logical :: is_left(n)
    integer :: i, j, k

    call search%init(nbor_options(nearest=5, layout=NBOR_PADDED))
    call search%build(x)
    call search%get(list)
    call expect(all(list%counts == 5), 'five each')
    do i = 1, n
      is_left = [(j /= i, j=1, n)]
      do k = 1, 5
        j = minloc(norm2(x - spread(x(:, i), 2, n), 1), 1, is_left)
        call expect(list%padded(k, i) == j, 'the nearest come first')
        is_left(j) = .false.
      end do
    end do
  end subroutine

  subroutine gravity()
    real(real32), target :: properties(2, n)
    type(nbor_system) :: system
    type(nbor_octree) :: tree
    integer :: node, group, i

    properties = reshape([(real(i), real(mod(i, 7))/8, i=1, n)], [2, n])
    system = nbor_system(x)
    call nbor_set_masses(system, properties(1, :))
    call nbor_set_softenings(system, properties(2, :))
    call search%init(nbor_options(method=NBOR_TREE))
    call search%get_tree(tree, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_NO_LIST, 'nbor_build_tree')
    call search%build_tree(system, theta=1.25_real64, leaf_size=2, group_size=4)
    call search%get_tree(tree)

    call expect(all(abs(tree%bounds - box_of(tree%order)) < 1e-12), 'the bounds')
    call expect(tree%level_starts(tree%levels + 1) == tree%nodes, 'the levels')
    call expect(size(tree%accepted_nodes) > 0, 'some nodes are far enough')
    do node = 1, tree%nodes
      call check_node(tree, node, real(properties, real64))
    end do
    do group = 1, tree%groups
      call check_group(tree, group)
    end do

    call nbor_set_softenings(system, x(1, :))
    call search%build_tree(system, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'differ in kind')
    system = nbor_system(x)
    call nbor_set_masses(system, x(1, 2:))
    call search%build_tree(system, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'masses has length 59')
  end subroutine

  function box_of(members) result(box)
    integer, intent(in) :: members(:)
    real(real64) :: box(3, 2)
    box = reshape([minval(x(:, members), 2), maxval(x(:, members), 2)], [3, 2])
  end function

  subroutine check_node(tree, node, properties)
    type(nbor_octree), intent(in) :: tree
    integer, intent(in) :: node
    real(real64), intent(in) :: properties(2, n)
    integer :: members(tree%ends(node) - tree%starts(node))
    real(real64) :: m(size(members)), center(3), box(3, 2), xz, radius

    members = tree%order(tree%starts(node) + 1:tree%ends(node))
    m = properties(1, members)
    center = matmul(x(:, members), m)/sum(m)
    box = box_of(members)
    xz = sum(m*(x(1, members) - center(1))*(x(3, members) - center(3)))
    radius = maxval(box(:, 2) - box(:, 1))/1.25 + norm2(sum(box, 2)/2 - center)
    call expect(all(abs([tree%masses(node) - sum(m), tree%centers(:, node) - center, &
                         tree%moments(5, node) - xz, tree%boxes(:, :, node) - box, &
                         tree%softenings(node) - maxval(properties(2, members)), &
                         tree%opening_radii(node) - radius]) < 1e-9), 'what a node holds')
    if (tree%child_counts(node) == 0) then
      call expect(size(members) <= 2, 'leaf_size')
    else
      call expect(tree%starts(tree%first_children(node)) == tree%starts(node), 'the first child')
    end if
  end subroutine

  subroutine check_group(tree, group)
    type(nbor_octree), intent(in) :: tree
    integer, intent(in) :: group

    associate (members => tree%order(tree%group_starts(group) + 1:tree%group_starts(group + 1)), &
               accepted => tree%accepted_offsets(group:), opened => tree%opened_offsets(group:))
      call expect(size(members) <= 4, 'group_size')
      call expect(all(abs(tree%group_boxes(:, :, group) - box_of(members)) < 1e-12), 'its box')
      call expect(all(covered(tree, tree%accepted_nodes(accepted(1) + 1:accepted(2))) + &
                      covered(tree, tree%opened_leaves(opened(1) + 1:opened(2))) == 1), &
                  'a group meets each particle once')
    end associate
  end subroutine

  function covered(tree, nodes)
    type(nbor_octree), intent(in) :: tree
    integer, intent(in) :: nodes(:)
    integer :: covered(n), k

    covered = 0
    do k = 1, size(nodes)
      covered = covered + tally(tree%order(tree%starts(nodes(k)) + 1:tree%ends(nodes(k))))
    end do
  end function

  subroutine trees_without_interactions()
    real(real64), target :: mirrored(3, n)
    type(nbor_octree) :: tree
    integer :: order(n)

    call search%build_tree(nbor_system(x))
    call search%get_tree(tree)
    order = tree%order
    mirrored = -x
    call search%build_tree(nbor_system(mirrored), refit=.true., skip_interactions=.true.)
    call search%get_tree(tree)
    call expect(all(tree%order == order) .and. tree%centers(3, 1) < 0, 'a refit keeps the order')
    call expect(.not. associated(tree%accepted_offsets), 'skip_interactions')

    call search%build_tree(nbor_system(x(:, :0)))
    call search%get_tree(tree)
    call expect(size(tree%masses) + size(tree%opened_leaves) == 0, 'no particles')
  end subroutine
end program
