! The array pointers of nbor_list and nbor_cell_list.
program lists
  use support
  implicit none

  integer, parameter :: every_output = NBOR_SHIFTS + NBOR_VECTORS + NBOR_DISTANCES + &
                                       NBOR_ROW_INDICES + NBOR_IMAGES
  type(nbor_context) :: search
  type(nbor_list) :: list
  real(real64), target :: x(3, n)
  integer :: layout

  x = points()
  do layout = NBOR_ROWS, NBOR_TRANSPOSED
    call search%init(cutoff, layout=layout, outputs=every_output, sorted=.true.)
    call search%build(x, cell)
    call check_outputs(single=.false.)
    call check_shape()
    call search%build(real(x, real32), cell)
    call check_outputs(single=.true.)
    call check_empty(x(:, :1))
    call check_empty(x(:, :0))
  end do
  call outputs_not_asked_for()
  call layout_lasts_until_a_build()
  call cells_cover_the_pairs()
  call search%free()

contains

  subroutine check_outputs(single)
    logical, intent(in) :: single
    real(real64) :: d(3), vector(3), distance, image(3)
    integer(int64) :: s
    integer :: i, k

    call search%shrink()
    call expect_pairs(search, pairs(), 'each layout')
    call search%get(list)
    call expect(all([(count(list%row_order == i) == 1, i=1, n)]), 'row_order has each row')
    call expect(all(list%offsets(list%row_order(2:)) >= list%offsets(list%row_order(:n - 1))), &
                'offsets never fall along row_order')
    call expect(list%entries == sum(list%counts), 'entries')
    call expect(list%longest_row == maxval(list%counts), 'longest_row')
    call expect(all([associated(list%vectors32), associated(list%distances32), &
                     associated(list%image_vectors32), .not. associated(list%vectors), &
                     .not. associated(list%distances), .not. associated(list%image_vectors)] &
                    .eqv. single), 'reals come in the kind of the positions')
    do i = 1, n
      do k = 1, list%counts(i)
        s = list%slot(i, k)
        if (single) then
          vector = list%vectors32(:, s)
          distance = list%distances32(s)
          image = list%image_vectors32(:, list%images(s))
        else
          vector = list%vectors(:, s)
          distance = list%distances(s)
          image = list%image_vectors(:, list%images(s))
        end if
        d = separation(x, cell, i, list%neighbors(s), list%shifts(:, s))
        call expect(norm2(d) < cutoff, 'shifts')
        call expect(norm2(vector - d) < 1e-6, 'vectors')
        call expect(abs(distance - norm2(d)) < 1e-6, 'distances')
        call expect(norm2(image - matmul(cell, list%shifts(:, s))) < 1e-6, 'images')
        call expect(list%row_indices(s) == i, 'row_indices')
        if (k > 1) call expect(list%neighbors(list%slot(i, k - 1)) <= list%neighbors(s), 'sorted')
      end do
    end do
  end subroutine

  subroutine check_shape()
    integer :: i

    call expect(associated(list%padded) .eqv. layout == NBOR_PADDED, 'padded')
    call expect(associated(list%transposed) .eqv. layout == NBOR_TRANSPOSED, 'transposed')
    call expect(size(list%offsets) == merge(n + 1, n, layout == NBOR_CSR), 'the size of offsets')
    do i = 1, n
      select case (layout)
      case (NBOR_CSR)
        call expect_row(i, list%neighbors(list%offsets(i) + 1:list%offsets(i + 1)))
      case (NBOR_PADDED)
        call expect_row(i, list%padded(:list%counts(i), i))
      case (NBOR_TRANSPOSED)
        call expect_row(i, list%transposed(i, :list%counts(i)))
      end select
    end do
  end subroutine

  subroutine expect_row(i, neighbors)
    integer, intent(in) :: i, neighbors(:)

    call expect(size(neighbors) == list%counts(i), 'the length of a row')
    call expect(all(neighbors == list%row(i)), 'the views of a row agree')
  end subroutine

  subroutine check_empty(few)
    real(real64), intent(in) :: few(:, :)

    call search%build(few)
    call search%get(list)
    call expect(list%entries == 0 .and. size(list%counts) == size(few, 2), 'an empty list')
    call expect(associated(list%neighbors) .and. associated(list%shifts), 'empty arrays exist')
    if (layout == NBOR_PADDED) call expect(associated(list%padded), 'an empty matrix exists')
    if (layout == NBOR_TRANSPOSED) call expect(associated(list%transposed), 'and its transpose')
    if (list%rows > 0) call expect(size(list%row(1)) + size(list%moved(1)) == 0, 'an empty row')
  end subroutine

  subroutine outputs_not_asked_for()
    call search%init(cutoff)
    call search%build(x, cell)
    call search%get(list)
    call expect(.not. any([associated(list%shifts), associated(list%vectors), &
                           associated(list%distances), associated(list%row_indices), &
                           associated(list%images), associated(list%image_vectors)]), 'no outputs')
  end subroutine

  subroutine layout_lasts_until_a_build()
    call search%set_options(nbor_options(cutoff, layout=NBOR_CSR))
    call search%get(list)
    call expect(size(list%offsets) == n, 'the old list has no last offset')
    call search%update(x, cell)
    call search%get(list)
    call expect(size(list%offsets) == n + 1, 'the new list has one')
  end subroutine

  subroutine cells_cover_the_pairs()
    type(nbor_cell_list) :: cells
    integer :: found(n, n), shift(3), c, other, p, q, i, j
    integer(int64) :: k

    call search%build_index(nbor_system(x, cell))
    call search%get_cells(cells)
    call expect(all(cells%places(cells%order) == [(i, i=1, n)]), 'places inverts order')
    call expect(all(cells%owned_order == cells%order), 'owned_order')
    call expect(all(maxval(cells%coordinates, 2) < cells%grid), 'coordinates')
    call expect(size(cells%neighbor_cells) == cells%neighbor_offsets(cells%occupied + 1), 'links')
    found = 0
    do c = 1, cells%occupied
      do p = cells%starts(c) + 1, cells%starts(c + 1)
        i = cells%order(p)
        call expect_inside(cells, c, x(:, i) - matmul(cell, cells%wraps(:, i)))
        do k = cells%neighbor_offsets(c) + 1, cells%neighbor_offsets(c + 1)
          other = cells%neighbor_cells(k)
          do q = cells%starts(other) + 1, cells%starts(other + 1)
            j = cells%order(q)
            shift = cells%neighbor_shifts(:, k) + cells%wraps(:, i) - cells%wraps(:, j)
            if (i == j .and. all(shift == 0)) cycle
            if (norm2(separation(x, cell, i, j, shift)) < cutoff) found(j, i) = found(j, i) + 1
          end do
        end do
      end do
    end do
    call expect(all(found == pairs()), 'the cells meet each pair once')
  end subroutine

  subroutine expect_inside(cells, c, position)
    type(nbor_cell_list), intent(in) :: cells
    integer, intent(in) :: c
    real(real64), intent(in) :: position(3)
    real(real64) :: in_cells(3)

    in_cells = matmul(position - cells%origin, cells%axes)/cells%cell_size
    call expect(all(abs(in_cells - cells%coordinates(:, c) - 0.5) < 0.501), 'the grid')
  end subroutine
end program
