! Options, cleanup, copies, memory and queries.
program contexts
  use, intrinsic :: iso_c_binding
  use nbor_c
  use spy
  use support
  implicit none

  type :: engine
    type(nbor_context) :: search
  end type

  call every_option_arrives()
  call every_keyword_arrives()
  call expect(live_contexts == 0, 'a context is freed at the end of its scope')
  call arrays_and_components()
  call expect(live_contexts == 0, 'so are arrays and components')
  call copies()
  call copies_of_a_table()
  call copies_of_what_holds_a_context()
  call expect(live_contexts == 0, 'and copies, once each')
  call memory()
  call queries()

contains

  subroutine expect_options(expected, what)
    type(nbor_c_options), intent(in) :: expected
    character(len=*), intent(in) :: what
    call expect(all(transfer(seen_options, [0]) == transfer(expected, [0])), what)
  end subroutine

  ! The values are distinct, and so mostly invalid. Without keywords, a field added to the C struct
  ! shifts or misses one of them.
  subroutine every_option_arrives()
    type(nbor_context) :: search
    type(nbor_options) :: options
    type(nbor_c_options) :: expected
    integer, target :: stream
    logical :: flags(7)
    integer :: k, on(7)

    do k = 1, size(flags)
      flags = .false.
      flags(k) = .true.
      on = merge(1, 0, flags)
      options = nbor_options( &
          backend=1, method=2, threads=3, gpu=4, stream=c_loc(stream), cutoff=5, skin=6, pairs=7, &
          layout=8, outputs=9, sorted=flags(1), inclusive=flags(2), index_base=10, &
          self_pairs=flags(3), ghost_rows=flags(4), radius_rule=11, radius_scale=12, &
          exclusion_actions=[13, 14, 15], trim=flags(5), trim_skin=16, max_bytes=2_int64**40, &
          headroom=17, cell_size=18, group_size=19, block_size=20, instruction_set=21, &
          sparse_cells=flags(6), time_gpu_phases=flags(7), leaf_size=22, refits=23, nearest=24)
      expected = nbor_c_options( &
          c_sizeof(expected), 1, 2, 3, 4, c_loc(stream), 5, 6, 7, 8, 9, on(1), on(2), 10, on(3), &
          on(4), 11, 0, 12, c_null_ptr, [13, 14, 15], on(5), 16, 2_int64**40, 17, 18, 19, 20, 21, &
          on(6), on(7), 22, 23, 24)
      call search%init(options, stat)
      call expect_options(expected, 'every option')
    end do
  end subroutine

  subroutine every_keyword_arrives()
    type(nbor_context) :: search

    call search%init(cutoff)
    call expect_options(nbor_c_options(cutoff=cutoff, index_base=1), 'the defaults')
    call search%init(cutoff, skin=0.5_real64, pairs=NBOR_HALF_BY_INDEX, layout=NBOR_TRANSPOSED, &
                     outputs=NBOR_ROW_INDICES, sorted=.true., backend=NBOR_REFERENCE, threads=5)
    call expect_options(nbor_c_options(cutoff=cutoff, skin=0.5, pairs=2, layout=3, outputs=8, &
                                       sorted=1, backend=4, threads=5, index_base=1), 'keywords')
    call expect(live_contexts == 1, 'a second init frees the first context')
  end subroutine

  subroutine arrays_and_components()
    type(engine), allocatable :: one
    type(nbor_context) :: several(2)

    allocate (one)
    call one%search%init(cutoff)
    call several(1)%init(cutoff)
    call several(2)%init(cutoff)
    call expect(live_contexts == 3, 'three contexts')
    deallocate (one)
    call several(1)%free()
    call several(1)%free()
    call expect(live_contexts == 1, 'free can be repeated')
    call several(1)%build(points(), stat=stat)
    call expect(stat == NBOR_INVALID_ARGUMENT, 'a freed context is not made anew')
  end subroutine

  subroutine copies_of_what_holds_a_context()
    type(engine) :: first, backup
    type(engine), allocatable :: assigned, sourced, team(:)
    integer :: round

    call first%search%init(cutoff)
    call first%search%build(points(), cell)
    backup = first
    allocate (assigned)
    assigned = first
    allocate (sourced, source=first)
    allocate (team(2), source=first)
    call expect_own_context(assigned%search)
    call expect_own_context(sourced%search)
    call expect_own_context(team(2)%search)
    deallocate (assigned, sourced, team)
    call expect_pairs(first%search, pairs(), 'copies leave the source its list')
    do round = 1, 3
      first = backup
      call expect_own_context(first%search)
    end do
  end subroutine

  subroutine expect_own_context(copy)
    type(nbor_context), intent(inout) :: copy
    type(nbor_list) :: list

    call copy%get(list, stat=stat)
    call expect(stat == NBOR_NO_LIST, 'a copy has no list')
    call copy%build(points())
    call expect_pairs(copy, pairs(periodic=[.false., .false., .false.]), 'a copy has the options')
  end subroutine

  subroutine copies()
    type(nbor_context) :: original, copy, unused

    call original%init(cutoff)
    call original%build(points(), cell)
    copy = original
    call expect_own_context(copy)
    call expect_pairs(original, pairs(), 'assignment leaves the source its list')
    copy = unused
    call expect(live_contexts == 1, 'assignment frees what was there')
  end subroutine

  subroutine copies_of_a_table()
    type(nbor_context), target :: search, copy
    type(nbor_context), pointer :: alias
    type(nbor_system) :: system
    real(real64), target :: x(3, n)
    integer, target :: types(n)

    x = points()
    types = 1
    system = nbor_system(x, cell)
    call nbor_set_types(system, types)
    call search%init(nbor_options(type_cutoffs=reshape([cutoff], [1, 1])))
    alias => search
    search = alias
    call search%set_options(search%options())
    copy = search
    call search%free()
    call copy%build(system)
    call expect_pairs(copy, pairs(), 'the table of cutoffs is copied too')
  end subroutine

  subroutine memory()
    type(nbor_context) :: search
    integer, target :: values(3), order(3), reordered(3)
    type(c_ptr) :: buffer
    integer(int64) :: bytes

    values = [10, 20, 30]
    order = [3, 1, 2]
    call search%init(cutoff)
    call search%available_bytes(NBOR_HOST, bytes)
    call expect(bytes > c_sizeof(values), 'available_bytes')
    call search%allocate(NBOR_HOST, c_sizeof(values), buffer)
    call search%copy(NBOR_HOST, buffer, NBOR_HOST, c_loc(values), c_sizeof(values))
    call search%reorder(nbor_reordering(count=3, element_bytes=4, from=c_loc(order), &
                                        source=buffer, destination=c_loc(reordered)))
    call search%deallocate(NBOR_HOST, buffer)
    call expect(all(reordered == values(order)), 'reorder counts from 1')
    call expect(nbor_c_wait(search%handle()) == NBOR_OK, 'the handle serves the raw layer')
  end subroutine

  subroutine queries()
    character(len=20) :: version
    character(len=:), allocatable :: description
    integer :: devices

    write (version, '(i0, ".", i0, ".", i0)') NBOR_VERSION_MAJOR, NBOR_VERSION_MINOR, &
        NBOR_VERSION_PATCH
    call expect(nbor_version()//'|' == trim(version)//'|', 'the version')
    call expect(nbor_backend_name(NBOR_CUDA) == 'cuda', 'the name of a backend')
    call expect(nbor_instruction_set_name(NBOR_AVX2) == 'avx2', 'the name of an instruction set')
    call nbor_query_backend(NBOR_REFERENCE)
    call nbor_query_backend(NBOR_CPU, devices)
    call expect(devices == 0, 'the CPU has no devices')
    call nbor_query_backend(99, stat=stat, errmsg=errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, '99')
    call nbor_describe_gpu(NBOR_CPU, 0, description, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, 'NBOR_CUDA')
    call expect(len(description) == 0, 'a refused description is empty')
    call nbor_query_instruction_set(NBOR_PORTABLE)
    call nbor_query_instruction_set(99, stat, errmsg)
    call expect_error(NBOR_INVALID_ARGUMENT, '99')
  end subroutine
end program
