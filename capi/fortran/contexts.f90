! An nbor_context builds lists and hands them out.
module nbor_contexts
  use, intrinsic :: iso_c_binding
  use nbor_analyzers
  use nbor_array_views
  use nbor_c
  use nbor_errors
  use nbor_handles
  use nbor_matrix_export
  use nbor_octrees
  use nbor_option_sets
  use nbor_results
  use nbor_systems
  implicit none
  private

  type, extends(analyzer), public :: nbor_context
    private
    ! After set_options the list keeps its layout until the next build.
    logical :: list_is_csr = .false.
  contains
    generic :: build => build_system, build_f32, build_f64
    generic :: update => update_system, update_f32, update_f64
    generic :: export => export_i32, export_i64, export_target
    generic :: assignment(=) => assign
    procedure :: check, enqueue, wait, autotune, get, search, get_cells
    procedure :: build_tree, get_tree, shrink
    procedure, private :: build_system, build_f32, build_f64, update_system, update_f32, update_f64
    procedure, private :: export_i32, export_i64, export_target, assign
  end type

contains

  ! This cannot be in handle_owner, because gfortran ignores an inherited assignment for components.
  impure elemental subroutine assign(self, other)
    class(nbor_context), intent(inout) :: self
    class(nbor_context), intent(in) :: other
    call copy_options(self, other)
  end subroutine

  subroutine build_system(self, system, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status

    status = nbor_c_build(self%handle(), system%c)
    call report_build(self, system, status, stat, errmsg)
  end subroutine

  subroutine update_system(self, system, rebuilt, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    logical, intent(out), optional :: rebuilt
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status, flag

    status = nbor_c_update(self%handle(), system%c, flag)
    if (present(rebuilt)) rebuilt = .false.
    if (present(rebuilt) .and. status == NBOR_OK) rebuilt = flag /= 0
    call report_build(self, system, status, stat, errmsg)
  end subroutine

  subroutine build_f32(self, x, cell, periodic, particle_dim, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    real(c_float), intent(in), target :: x(:, :)
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), particle_dim
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(array_view) :: view
    type(nbor_system) :: system

    view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (size(x, kind=c_int64_t) > 0) view = view_of(x)
    system = of_matrix(view, particle_dim)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
    call build_system(self, system, stat, errmsg)
  end subroutine

  subroutine update_f32(self, x, cell, periodic, particle_dim, rebuilt, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    real(c_float), intent(in), target :: x(:, :)
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), particle_dim
    logical, intent(out), optional :: rebuilt
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(array_view) :: view
    type(nbor_system) :: system

    view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (size(x, kind=c_int64_t) > 0) view = view_of(x)
    system = of_matrix(view, particle_dim)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
    call update_system(self, system, rebuilt, stat, errmsg)
  end subroutine

  subroutine build_f64(self, x, cell, periodic, particle_dim, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), particle_dim
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(array_view) :: view
    type(nbor_system) :: system

    view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (size(x, kind=c_int64_t) > 0) view = view_of(x)
    system = of_matrix(view, particle_dim)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
    call build_system(self, system, stat, errmsg)
  end subroutine

  subroutine update_f64(self, x, cell, periodic, particle_dim, rebuilt, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(in), optional :: cell(:, :)
    integer(c_int32_t), intent(in), optional :: periodic(:), particle_dim
    logical, intent(out), optional :: rebuilt
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(array_view) :: view
    type(nbor_system) :: system

    view = unplaced(shape(x, c_int64_t), storage_size(x))
    if (size(x, kind=c_int64_t) > 0) view = view_of(x)
    system = of_matrix(view, particle_dim)
    if (present(cell)) call set_cell(system, cell)
    if (present(periodic)) call set_periodic(system, periodic)
    call update_system(self, system, rebuilt, stat, errmsg)
  end subroutine

  ! After a failure stale is true.
  subroutine check(self, system, stale, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    logical, intent(out) :: stale
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status, flag

    status = nbor_c_check(self%handle(), system%c, flag)
    stale = .true.
    if (status == NBOR_OK) stale = flag /= 0
    call report_on(system, status, stat, errmsg)
  end subroutine

  subroutine enqueue(self, system, force, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    logical, intent(in), optional :: force
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status, flag

    flag = 0
    if (present(force)) flag = merge(1, 0, force)
    status = nbor_c_enqueue(self%handle(), system%c, flag)
    call report_build(self, system, status, stat, errmsg)
  end subroutine

  subroutine wait(self, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_wait(self%handle()), stat, errmsg)
  end subroutine

  subroutine shrink(self, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_shrink(self%handle()), stat, errmsg)
  end subroutine

  subroutine autotune(self, system, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_options) :: tuned
    integer(c_int32_t) :: status

    status = nbor_c_autotune(self%handle(), system%c, tuned)
    if (status == NBOR_OK) call keep_tuning(self, tuned)
    call report_build(self, system, status, stat, errmsg)
  end subroutine

  subroutine report_build(self, system, status, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_options) :: options

    options = self%options()
    if (status == NBOR_OK) self%list_is_csr = options%layout == NBOR_CSR
    call report_on(system, status, stat, errmsg)
  end subroutine

  subroutine get(self, list, memory, outer, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_list), intent(out) :: list
    integer(c_int32_t), intent(in), optional :: memory
    logical, intent(in), optional :: outer
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    procedure(nbor_c_get), pointer :: fetch
    type(nbor_c_list) :: c
    integer(c_int32_t) :: status

    fetch => nbor_c_get
    if (present(outer)) then
      if (outer) fetch => nbor_c_get_outer
    end if
    status = fetch(self%handle(), or_host(memory), c)
    if (status == NBOR_OK) list = from_c(c, self%list_is_csr)
    call report(status, stat, errmsg)
  end subroutine

  subroutine export_i32(self, neighbors, leading_words, counts, total_counts, fill, particle_dim, &
                        needed_width, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    integer(c_int32_t), intent(inout), contiguous, target :: neighbors(:, :)
    integer(c_int32_t), intent(inout), contiguous, target, optional :: counts(:), total_counts(:)
    integer, intent(in), optional :: leading_words, fill, particle_dim
    integer, intent(out), optional :: needed_width
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(array_view) :: views(3)

    views(1) = unplaced([size(neighbors, 1, c_int64_t), size(neighbors, 2, c_int64_t)], &
                        storage_size(neighbors))
    if (size(neighbors, kind=c_int64_t) > 0) views(1) = view_of(neighbors)
    if (present(counts)) views(2) = view_of(counts)
    if (present(total_counts)) views(3) = view_of(total_counts)
    call export_matrix(self%handle(), views(1), views(2), views(3), leading_words, fill, &
                       particle_dim, needed_width, stat, errmsg)
  end subroutine

  subroutine export_i64(self, neighbors, leading_words, counts, total_counts, fill, particle_dim, &
                        needed_width, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    integer(c_int64_t), intent(inout), contiguous, target :: neighbors(:, :)
    integer(c_int64_t), intent(inout), contiguous, target, optional :: counts(:), total_counts(:)
    integer, intent(in), optional :: leading_words, fill, particle_dim
    integer, intent(out), optional :: needed_width
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(array_view) :: views(3)

    views(1) = unplaced([size(neighbors, 1, c_int64_t), size(neighbors, 2, c_int64_t)], &
                        storage_size(neighbors))
    if (size(neighbors, kind=c_int64_t) > 0) views(1) = view_of(neighbors)
    if (present(counts)) views(2) = view_of(counts)
    if (present(total_counts)) views(3) = view_of(total_counts)
    call export_matrix(self%handle(), views(1), views(2), views(3), leading_words, fill, &
                       particle_dim, needed_width, stat, errmsg)
  end subroutine

  subroutine export_target(self, target, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_c_export_target), intent(inout) :: target
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_export(self%handle(), target), stat, errmsg)
  end subroutine

  subroutine search(self, points, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_system), intent(in) :: points
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status

    status = nbor_c_search(self%handle(), points%c)
    call report_build(self, points, status, stat, errmsg)
  end subroutine

  subroutine get_cells(self, cells, memory, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_cell_list), intent(out) :: cells
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_cells) :: c
    integer(c_int64_t) :: links
    integer(c_int32_t) :: status

    status = nbor_c_get_cells(self%handle(), or_host(memory), c)
    call read_last_offset(self, c%neighbor_offsets, c%occupied, or_host(memory), links, status)
    if (status == NBOR_OK) cells = from_c(c, links)
    call report(status, stat, errmsg)
  end subroutine

  subroutine build_tree(self, system, theta, leaf_size, group_size, refit, skip_interactions, &
                        stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    real(c_double), intent(in), optional :: theta
    integer, intent(in), optional :: leaf_size, group_size
    logical, intent(in), optional :: refit, skip_interactions
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_tree_request) :: request

    request = system%gravity
    if (present(theta)) request%theta = theta
    if (present(leaf_size)) request%leaf_size = leaf_size
    if (present(group_size)) request%group_size = group_size
    if (present(refit)) request%refit = merge(1, 0, refit)
    if (present(skip_interactions)) request%skip_interactions = merge(1, 0, skip_interactions)
    call report_on(system, nbor_c_build_tree(self%handle(), system%c, request), stat, errmsg)
  end subroutine

  subroutine get_tree(self, tree, memory, stat, errmsg)
    class(nbor_context), intent(inout) :: self
    type(nbor_octree), intent(out) :: tree
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_tree) :: c
    integer(c_int64_t) :: accepted, opened
    integer(c_int32_t) :: status

    status = nbor_c_get_tree(self%handle(), or_host(memory), c)
    call read_last_offset(self, c%accepted_offsets, c%groups, or_host(memory), accepted, status)
    call read_last_offset(self, c%opened_offsets, c%groups, or_host(memory), opened, status)
    if (status == NBOR_OK) tree = octree_from_c(c, accepted, opened)
    call report(status, stat, errmsg)
  end subroutine

  ! Reads the last of rows + 1 offsets, which gives the length of other arrays and may be on a GPU.
  subroutine read_last_offset(self, address, rows, memory, last, status)
    class(nbor_context), intent(inout) :: self
    type(c_ptr), intent(in) :: address
    integer(c_int64_t), intent(in) :: rows
    integer(c_int32_t), intent(in) :: memory
    integer(c_int64_t), intent(out), target :: last
    integer(c_int32_t), intent(inout) :: status
    integer(c_int64_t), pointer :: offsets(:)

    last = 0
    if (status /= NBOR_OK .or. rows == 0 .or. .not. c_associated(address)) return
    call c_f_pointer(address, offsets, [rows + 1])
    status = nbor_c_copy(self%handle(), NBOR_HOST, c_loc(last), memory, c_loc(offsets(rows + 1)), &
                         c_sizeof(last))
  end subroutine
end module
