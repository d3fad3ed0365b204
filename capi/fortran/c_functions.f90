! Generated from the C header by scripts/fortran_bindings.py; `make bindings` updates it.
!
! The raw layer gives all of nbor.h through iso_c_binding. The function nbor_NAME is nbor_c_NAME,
! with the header's argument names. A context is a c_ptr, and a pointer that may be NULL is
! optional.
module nbor_c
  use, intrinsic :: iso_c_binding, only: c_double, c_int32_t, c_int64_t, c_ptr
  use nbor_c_constants
  use nbor_c_structs
  implicit none
  private :: c_double, c_int32_t, c_int64_t, c_ptr

  interface
    function nbor_c_init(options, context) bind(c, name='nbor_init')
      import
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_options), intent(in), target :: options
      type(c_ptr), intent(out) :: context
      integer(c_int32_t) :: nbor_c_init
    end function

    subroutine nbor_c_free(context) bind(c, name='nbor_free')
      import
      type(c_ptr), value :: context
    end subroutine

    function nbor_c_build(context, system) bind(c, name='nbor_build')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t) :: nbor_c_build
    end function

    function nbor_c_get(context, memory, list) bind(c, name='nbor_get')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_list), intent(inout) :: list
      integer(c_int32_t) :: nbor_c_get
    end function

    function nbor_c_get_outer(context, memory, list) bind(c, name='nbor_get_outer')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_list), intent(inout) :: list
      integer(c_int32_t) :: nbor_c_get_outer
    end function

    function nbor_c_export(context, target) bind(c, name='nbor_export')
      import
      type(c_ptr), value :: context
      type(nbor_c_export_target), intent(inout) :: target
      integer(c_int32_t) :: nbor_c_export
    end function

    function nbor_c_set_options(context, options) bind(c, name='nbor_set_options')
      import
      type(c_ptr), value :: context
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_options), intent(in), target :: options
      integer(c_int32_t) :: nbor_c_set_options
    end function

    function nbor_c_set_cutoff(context, cutoff, skin) bind(c, name='nbor_set_cutoff')
      import
      type(c_ptr), value :: context
      real(c_double), value :: cutoff
      real(c_double), value :: skin
      integer(c_int32_t) :: nbor_c_set_cutoff
    end function

    function nbor_c_set_stream(context, stream) bind(c, name='nbor_set_stream')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: stream
      integer(c_int32_t) :: nbor_c_set_stream
    end function

    function nbor_c_shrink(context) bind(c, name='nbor_shrink')
      import
      type(c_ptr), value :: context
      integer(c_int32_t) :: nbor_c_shrink
    end function

    function nbor_c_check(context, system, stale) bind(c, name='nbor_check')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), intent(out) :: stale
      integer(c_int32_t) :: nbor_c_check
    end function

    function nbor_c_update(context, system, rebuilt) bind(c, name='nbor_update')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), intent(out), optional :: rebuilt
      integer(c_int32_t) :: nbor_c_update
    end function

    function nbor_c_enqueue(context, system, force) bind(c, name='nbor_enqueue')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), value :: force
      integer(c_int32_t) :: nbor_c_enqueue
    end function

    function nbor_c_enqueue_export(context, target) bind(c, name='nbor_enqueue_export')
      import
      type(c_ptr), value :: context
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_export_target), intent(in), target :: target
      integer(c_int32_t) :: nbor_c_enqueue_export
    end function

    function nbor_c_wait(context) bind(c, name='nbor_wait')
      import
      type(c_ptr), value :: context
      integer(c_int32_t) :: nbor_c_wait
    end function

    function nbor_c_get_tiles(context, memory, tiles) bind(c, name='nbor_get_tiles')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_tiles), intent(inout) :: tiles
      integer(c_int32_t) :: nbor_c_get_tiles
    end function

    function nbor_c_pack(context, packing) bind(c, name='nbor_pack')
      import
      type(c_ptr), value :: context
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_packing), intent(in), target :: packing
      integer(c_int32_t) :: nbor_c_pack
    end function

    function nbor_c_add_packed(context, packing) bind(c, name='nbor_add_packed')
      import
      type(c_ptr), value :: context
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_packing), intent(in), target :: packing
      integer(c_int32_t) :: nbor_c_add_packed
    end function

    function nbor_c_pack_positions(context, system, precision, packed) &
        bind(c, name='nbor_pack_positions')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), value :: precision
      type(c_ptr), value :: packed
      integer(c_int32_t) :: nbor_c_pack_positions
    end function

    function nbor_c_count_neighbors(context, system, analysis) bind(c, name='nbor_count_neighbors')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      type(nbor_c_analysis), intent(inout) :: analysis
      integer(c_int32_t) :: nbor_c_count_neighbors
    end function

    function nbor_c_histogram(context, system, analysis) bind(c, name='nbor_histogram')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      type(nbor_c_analysis), intent(inout) :: analysis
      integer(c_int32_t) :: nbor_c_histogram
    end function

    function nbor_c_find_clusters(context, system, analysis) bind(c, name='nbor_find_clusters')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      type(nbor_c_analysis), intent(inout) :: analysis
      integer(c_int32_t) :: nbor_c_find_clusters
    end function

    function nbor_c_build_index(context, system) bind(c, name='nbor_build_index')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t) :: nbor_c_build_index
    end function

    function nbor_c_search(context, points) bind(c, name='nbor_search')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: points
      integer(c_int32_t) :: nbor_c_search
    end function

    function nbor_c_build_tree(context, system, request) bind(c, name='nbor_build_tree')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      type(nbor_c_tree_request), intent(in), optional :: request
      integer(c_int32_t) :: nbor_c_build_tree
    end function

    function nbor_c_get_tree(context, memory, tree) bind(c, name='nbor_get_tree')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_tree), intent(inout) :: tree
      integer(c_int32_t) :: nbor_c_get_tree
    end function

    function nbor_c_get_cells(context, memory, cells) bind(c, name='nbor_get_cells')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_cells), intent(inout) :: cells
      integer(c_int32_t) :: nbor_c_get_cells
    end function

    function nbor_c_reorder(context, reordering) bind(c, name='nbor_reorder')
      import
      type(c_ptr), value :: context
      ! Without target, gfortran assumes that nothing is written through its c_ptrs.
      type(nbor_c_reordering), intent(in), target :: reordering
      integer(c_int32_t) :: nbor_c_reorder
    end function

    function nbor_c_allocate(context, memory, bytes, pointer) bind(c, name='nbor_allocate')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      integer(c_int64_t), value :: bytes
      type(c_ptr), intent(out) :: pointer
      integer(c_int32_t) :: nbor_c_allocate
    end function

    function nbor_c_deallocate(context, memory, pointer) bind(c, name='nbor_deallocate')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(c_ptr), value :: pointer
      integer(c_int32_t) :: nbor_c_deallocate
    end function

    function nbor_c_copy(context, destination_memory, destination, source_memory, source, bytes) &
        bind(c, name='nbor_copy')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: destination_memory
      type(c_ptr), value :: destination
      integer(c_int32_t), value :: source_memory
      type(c_ptr), value :: source
      integer(c_int64_t), value :: bytes
      integer(c_int32_t) :: nbor_c_copy
    end function

    function nbor_c_available_bytes(context, memory, bytes) bind(c, name='nbor_available_bytes')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      integer(c_int64_t), intent(out) :: bytes
      integer(c_int32_t) :: nbor_c_available_bytes
    end function

    function nbor_c_autotune(context, system, tuned) bind(c, name='nbor_autotune')
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      type(nbor_c_options), intent(inout), optional :: tuned
      integer(c_int32_t) :: nbor_c_autotune
    end function

    function nbor_c_get_statistics(context, statistics) bind(c, name='nbor_get_statistics')
      import
      type(c_ptr), value :: context
      type(nbor_c_statistics), intent(inout) :: statistics
      integer(c_int32_t) :: nbor_c_get_statistics
    end function

    subroutine nbor_c_release_threads() bind(c, name='nbor_release_threads')
      import
    end subroutine

    function nbor_c_last_error() bind(c, name='nbor_last_error')
      import
      type(c_ptr) :: nbor_c_last_error
    end function

    function nbor_c_version() bind(c, name='nbor_version')
      import
      type(c_ptr) :: nbor_c_version
    end function

    function nbor_c_query_backend(backend, devices) bind(c, name='nbor_query_backend')
      import
      integer(c_int32_t), value :: backend
      integer(c_int32_t), intent(out), optional :: devices
      integer(c_int32_t) :: nbor_c_query_backend
    end function

    function nbor_c_query_instruction_set(instruction_set) &
        bind(c, name='nbor_query_instruction_set')
      import
      integer(c_int32_t), value :: instruction_set
      integer(c_int32_t) :: nbor_c_query_instruction_set
    end function

    function nbor_c_describe_gpu(backend, gpu, description) bind(c, name='nbor_describe_gpu')
      import
      integer(c_int32_t), value :: backend
      integer(c_int32_t), value :: gpu
      type(c_ptr), intent(out) :: description
      integer(c_int32_t) :: nbor_c_describe_gpu
    end function

    function nbor_c_backend_name(backend) bind(c, name='nbor_backend_name')
      import
      integer(c_int32_t), value :: backend
      type(c_ptr) :: nbor_c_backend_name
    end function

    function nbor_c_instruction_set_name(instruction_set) bind(c, name='nbor_instruction_set_name')
      import
      integer(c_int32_t), value :: instruction_set
      type(c_ptr) :: nbor_c_instruction_set_name
    end function
  end interface
end module
