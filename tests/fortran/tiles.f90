! Tiles, packing, and the sums that need no list.
program tiles_and_sums
  use support
  implicit none

  type(nbor_context) :: search
  real(real64), target :: x(3, n)
  integer :: expected(n, n)

  x = points()
  expected = pairs()
  call tiles_and_packing()
  call counts_and_clusters()
  call histograms()
  call search%free()

contains

  subroutine tiles_and_packing()
    type(nbor_tile_list) :: tiles
    real(real64), allocatable :: at(:, :)
    real(real32), allocatable :: ones(:, :)
    integer(int32), allocatable :: numbers(:)
    real(real64) :: d(3), sums(2, n)
    integer :: found(n, n), c, a, b, i, j
    integer(int64) :: slot

    x(:, 7) = x(:, 7) + 20*cell(:, 2)
    call search%init(nbor_options(cutoff=cutoff, layout=NBOR_TILES, outputs=NBOR_IMAGES, &
                                  tile_rows=8, tile_columns=4))
    call search%build(x, cell)
    call search%get_tiles(tiles)
    allocate (at(tiles%places, 3), ones(tiles%places, 2), numbers(tiles%places))
    call search%pack_positions(nbor_system(x, cell), at)
    found = 0
    do c = 1, tiles%clusters
      do slot = tiles%offsets(c) + 1, tiles%offsets(c) + tiles%counts(c)
        do a = 1, 8
          do b = 1, 4
            if (.not. tiles%has_pair(slot, a, b)) cycle
            i = tiles%rows(a, c)
            j = tiles%columns(b, tiles%neighbors(slot))
            found(j, i) = found(j, i) + 1
            d = at(4*(tiles%neighbors(slot) - 1) + b, :) - at(8*(c - 1) + a, :) + &
                tiles%image_vectors(:, tiles%images(slot))
            call expect(norm2(d) < cutoff, 'packed positions and images give the distance')
          end do
        end do
      end do
    end do
    call expect(all(found == expected), 'the tiles have the pairs')
    x = points()

    call search%pack([(i, i=1, n)], numbers)
    call expect(all(numbers == tiles%order), 'packed indices are the order')
    sums = reshape([(i, i=1, 2*n)], shape(sums))
    call search%pack(sums, ones)
    call expect(nint(ones(5, 2)) == 2*tiles%order(5), 'components come last')
    call search%add_packed(sums, ones)
    call expect(all(nint(sums) == reshape([(2*i, i=1, 2*n)], shape(sums))), 'sums are added back')

    call search%pack(sums(:, :n - 1), ones, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'has 59 particles')
    call search%pack(sums, at, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'shape (64, 2)')
  end subroutine

  subroutine counts_and_clusters()
    integer(int64) :: counts(n), labels(n)
    integer :: links(n, n), clusters, i

    call search%init(cutoff)
    call search%count_neighbors(nbor_system(x, cell), counts)
    call expect(all(counts == sum(expected, 1)), 'counts')
    call search%build_index(nbor_system(x, cell))
    call search%count_neighbors(nbor_system(x(:, :9)), counts, two_sets=.true.)
    call expect(all(counts(:9) == sum(expected(:, :9), 1) + 1), 'counts of two sets')
    call search%count_neighbors(nbor_system(x, cell), counts(:9), stat=stat, errmsg=errmsg)
    call expect_error(NBOR_TOO_SMALL, '60 results')

    call search%init(0.9_real64)
    call search%find_clusters(nbor_system(x, cell), labels, clusters)
    links = pairs(range=0.9_real64)
    call expect(clusters > 3 .and. clusters < n - 9 .and. maxval(labels) == clusters, 'clusters')
    do i = 1, n
      call expect(all(labels == labels(i) .or. links(:, i) == 0), 'friends share a cluster')
      call expect((count(labels == labels(i)) == 1) .eqv. all(links(:, i) == 0), &
                  'loners have their own')
    end do
  end subroutine

  subroutine histograms()
    real(real64), parameter :: edges(3) = [0.0_real64, 1.2_real64, cutoff]
    integer(int64) :: counts(2), by_type(2, 2, 2)
    integer :: near(n, n), types(n), i

    near = pairs(range=edges(2))
    types = [(merge(1, 2, i <= 20), i=1, n)]
    call search%init(cutoff)
    call search%histogram(nbor_system(x, cell), edges, counts)
    call expect(all(counts == [sum(near), sum(expected - near)]), 'a histogram')

    call search%build_index(nbor_system(x, cell))
    call search%histogram(nbor_system(x(:, :20)), edges, by_type, types(:20), types, .true.)
    call expect(by_type(2, 2, 1) == sum(expected(21:, :20) - near(21:, :20)) .and. &
                all(by_type(:, :, 2) == 0), 'the type of i comes last')

    call search%histogram(nbor_system(x, cell), edges(:2), counts, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'size(edges) - 1')
    call search%histogram(nbor_system(x, cell), edges, counts, types, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, '(bins, types, types)')
    call search%histogram(nbor_system(x), edges, by_type, types, types(:9), .true., stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'source_types is too short')
  end subroutine
end program
