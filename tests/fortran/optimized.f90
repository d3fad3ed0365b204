! Compiled with optimization: the caller sees what a call wrote through a c_ptr inside a struct.
program optimized
  use, intrinsic :: iso_c_binding
  use nbor_c
  use support
  implicit none

  type(nbor_context) :: search
  type(c_ptr) :: handle

  call search%init(cutoff)
  handle = search%handle()
  call expect(by_the_module() == 7, 'reorder')
  call expect(by_the_raw_layer() == 7, 'nbor_c_reorder')
  call expect(by_a_copy() == 7, 'copy')
  call search%build(points(), cell)
  call expect(by_an_export() == sum(pairs()), 'export')
  call search%free()

contains

  integer function by_the_module()
    integer, target :: from, to

    from = 7
    to = 0
    call search%reorder(nbor_reordering(count=1, element_bytes=4, source=c_loc(from), &
                                        destination=c_loc(to)))
    by_the_module = to
  end function

  integer function by_the_raw_layer()
    integer, target :: from, to

    from = 7
    to = 0
    stat = nbor_c_reorder(handle, nbor_c_reordering(count=1, element_bytes=4, &
                                                    source=c_loc(from), destination=c_loc(to)))
    by_the_raw_layer = to
  end function

  integer function by_a_copy()
    integer, target :: from, to

    from = 7
    to = 0
    call search%copy(NBOR_HOST, c_loc(to), NBOR_HOST, c_loc(from), c_sizeof(to))
    by_a_copy = to
  end function

  integer function by_an_export()
    integer(int64), target :: offsets(n + 1)
    type(nbor_export_target) :: target

    offsets(n + 1) = 0
    target = nbor_export_target(layout=NBOR_CSR, offsets=c_loc(offsets))
    call search%export(target)
    by_an_export = int(offsets(n + 1))
  end function
end program
