! The raw layer: all of nbor.h through iso_c_binding. The function nbor_NAME is nbor_c_NAME, with
! the header's argument names. A context is a c_ptr; a pointer that may be NULL is optional.
module nbor_c
  use, intrinsic :: iso_c_binding, only: c_double, c_int32_t, c_int64_t, c_ptr
  use nbor_c_constants
  use nbor_c_structs
  implicit none
  private :: c_double, c_int32_t, c_int64_t, c_ptr

  interface
    function nbor_c_init(options, context) bind(c, name='nbor_init') result(status)
      import
      type(nbor_c_options), intent(in) :: options
      type(c_ptr), intent(out) :: context
      integer(c_int32_t) :: status
    end function

    subroutine nbor_c_free(context) bind(c, name='nbor_free')
      import
      type(c_ptr), value :: context
    end subroutine

    function nbor_c_build(context, system) bind(c, name='nbor_build') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t) :: status
    end function

    function nbor_c_get(context, memory, list) bind(c, name='nbor_get') result(status)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_list), intent(inout) :: list
      integer(c_int32_t) :: status
    end function

    function nbor_c_get_outer(context, memory, list) bind(c, name='nbor_get_outer') result(status)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_list), intent(inout) :: list
      integer(c_int32_t) :: status
    end function

    function nbor_c_export(context, target) bind(c, name='nbor_export') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_export_target), intent(inout) :: target
      integer(c_int32_t) :: status
    end function

    function nbor_c_set_options(context, options) bind(c, name='nbor_set_options') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_options), intent(in) :: options
      integer(c_int32_t) :: status
    end function

    function nbor_c_set_cutoff(context, cutoff, skin) bind(c, name='nbor_set_cutoff') result(status)
      import
      type(c_ptr), value :: context
      real(c_double), value :: cutoff, skin
      integer(c_int32_t) :: status
    end function

    function nbor_c_check(context, system, stale) bind(c, name='nbor_check') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), intent(out) :: stale
      integer(c_int32_t) :: status
    end function

    function nbor_c_update(context, system, rebuilt) bind(c, name='nbor_update') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), intent(out), optional :: rebuilt
      integer(c_int32_t) :: status
    end function

    function nbor_c_enqueue(context, system, force) bind(c, name='nbor_enqueue') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t), value :: force
      integer(c_int32_t) :: status
    end function

    function nbor_c_wait(context) bind(c, name='nbor_wait') result(status)
      import
      type(c_ptr), value :: context
      integer(c_int32_t) :: status
    end function

    function nbor_c_build_index(context, system) bind(c, name='nbor_build_index') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      integer(c_int32_t) :: status
    end function

    function nbor_c_search(context, points) bind(c, name='nbor_search') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: points
      integer(c_int32_t) :: status
    end function

    function nbor_c_build_tree(context, system, request) &
        bind(c, name='nbor_build_tree') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      type(nbor_c_tree_request), intent(in), optional :: request
      integer(c_int32_t) :: status
    end function

    function nbor_c_get_tree(context, memory, tree) bind(c, name='nbor_get_tree') result(status)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_tree), intent(inout) :: tree
      integer(c_int32_t) :: status
    end function

    function nbor_c_get_cells(context, memory, cells) bind(c, name='nbor_get_cells') result(status)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      type(nbor_c_cells), intent(inout) :: cells
      integer(c_int32_t) :: status
    end function

    function nbor_c_reorder(context, reordering) bind(c, name='nbor_reorder') result(status)
      import
      type(c_ptr), value :: context
      ! Without target, gfortran assumes that nothing is written through a c_ptr inside it.
      type(nbor_c_reordering), intent(in), target :: reordering
      integer(c_int32_t) :: status
    end function

    function nbor_c_allocate(context, memory, bytes, pointer) &
        bind(c, name='nbor_allocate') result(status)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      integer(c_int64_t), value :: bytes
      type(c_ptr), intent(out) :: pointer
      integer(c_int32_t) :: status
    end function

    function nbor_c_deallocate(context, memory, pointer) &
        bind(c, name='nbor_deallocate') result(status)
      import
      type(c_ptr), value :: context, pointer
      integer(c_int32_t), value :: memory
      integer(c_int32_t) :: status
    end function

    function nbor_c_copy(context, destination_memory, destination, source_memory, source, bytes) &
        bind(c, name='nbor_copy') result(status)
      import
      type(c_ptr), value :: context, destination, source
      integer(c_int32_t), value :: destination_memory, source_memory
      integer(c_int64_t), value :: bytes
      integer(c_int32_t) :: status
    end function

    function nbor_c_available_bytes(context, memory, bytes) &
        bind(c, name='nbor_available_bytes') result(status)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: memory
      integer(c_int64_t), intent(out) :: bytes
      integer(c_int32_t) :: status
    end function

    function nbor_c_autotune(context, system, tuned) bind(c, name='nbor_autotune') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_system), intent(in) :: system
      type(nbor_c_options), intent(inout), optional :: tuned
      integer(c_int32_t) :: status
    end function

    function nbor_c_get_statistics(context, statistics) &
        bind(c, name='nbor_get_statistics') result(status)
      import
      type(c_ptr), value :: context
      type(nbor_c_statistics), intent(inout) :: statistics
      integer(c_int32_t) :: status
    end function

    function nbor_c_last_error() bind(c, name='nbor_last_error') result(text)
      import
      type(c_ptr) :: text
    end function

    function nbor_c_version() bind(c, name='nbor_version') result(text)
      import
      type(c_ptr) :: text
    end function

    function nbor_c_query_backend(backend, devices) &
        bind(c, name='nbor_query_backend') result(status)
      import
      integer(c_int32_t), value :: backend
      integer(c_int32_t), intent(out), optional :: devices
      integer(c_int32_t) :: status
    end function

    function nbor_c_query_instruction_set(instruction_set) &
        bind(c, name='nbor_query_instruction_set') result(status)
      import
      integer(c_int32_t), value :: instruction_set
      integer(c_int32_t) :: status
    end function

    function nbor_c_describe_gpu(backend, gpu, description) &
        bind(c, name='nbor_describe_gpu') result(status)
      import
      integer(c_int32_t), value :: backend, gpu
      type(c_ptr), intent(out) :: description
      integer(c_int32_t) :: status
    end function

    function nbor_c_backend_name(backend) bind(c, name='nbor_backend_name') result(text)
      import
      integer(c_int32_t), value :: backend
      type(c_ptr) :: text
    end function

    function nbor_c_instruction_set_name(instruction_set) &
        bind(c, name='nbor_instruction_set_name') result(text)
      import
      integer(c_int32_t), value :: instruction_set
      type(c_ptr) :: text
    end function
  end interface
end module
