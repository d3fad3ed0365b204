! This module divides an nbor_system into a batch of systems.
module nbor_batches
  use, intrinsic :: iso_c_binding
  use nbor_array_views
  use nbor_c
  use nbor_errors
  use nbor_systems
  implicit none
  private
  public :: nbor_set_batch

contains

  ! System s holds particles offsets(s) + 1 to offsets(s + 1). Without cells or periodic, all
  ! share those of the system. cells makes every axis periodic if none is yet.
  subroutine nbor_set_batch(system, offsets, cells, periodic)
    type(nbor_system), intent(inout) :: system
    integer(c_int64_t), pointer, intent(in) :: offsets(:)
    real(c_double), pointer, intent(in), optional :: cells(:, :, :)
    integer(c_int32_t), pointer, intent(in), optional :: periodic(:, :)
    type(array_view) :: view

    view = view_of(offsets)
    call check_array(system, view, 'offsets', 1, 2_c_int64_t)
    call check_packed(system, view, 'offsets')
    system%c%system_count = view%extent(1) - 1
    system%c%system_offsets = view%first
    system%c%cell_array = c_null_ptr
    system%c%periodic_array = c_null_ptr
    if (present(cells)) call place_cells(system, cells)
    if (.not. present(periodic)) return
    view = view_of(periodic)
    call check_triples(system, view, 'periodic', system%c%system_count)
    system%c%periodic_array = view%first
  end subroutine

  subroutine place_cells(system, cells)
    type(nbor_system), intent(inout) :: system
    real(c_double), pointer, intent(in) :: cells(:, :, :)
    type(array_view) :: first_cell, corners

    if (.not. associated(cells)) then
      call reject(system, 'cells is not allocated or associated')
    else if (size(cells, 1) /= 3 .or. size(cells, 2) /= 3 .or. size(cells, 3) == 0) then
      call reject(system, 'cells must have the shape (3, 3, systems), in any dimension')
    else
      first_cell = view_of(cells(:, :, lbound(cells, 3)))
      corners = view_of(cells(lbound(cells, 1), lbound(cells, 2), :))
      call check_triples(system, first_cell, 'cells', 3_c_int64_t)
      call check_array(system, corners, 'the last dimension of cells', 1, system%c%system_count)
      if (corners%extent(1) > 1 .and. corners%stride(1) /= 9*corners%element_bytes) &
          call reject(system, 'cells must be contiguous')
      system%c%cell_array = first_cell%first
    end if
    if (all(system%c%periodic == NBOR_OPEN)) system%c%periodic = NBOR_PERIODIC
  end subroutine

  subroutine check_triples(system, view, name, needed)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: view
    character(len=*), intent(in) :: name
    integer(c_int64_t), intent(in) :: needed

    call check_array(system, view, name, 2, needed)
    if (view%extent(1) /= 3) call reject(system, name//' has '//trim(decimal(view%extent(1)))// &
                                         ' values per system; pass 3, in any dimension')
    call check_packed(system, view, name)
    if (view%extent(2) > 1 .and. view%stride(2) /= 3*view%element_bytes) &
        call reject(system, name//' must be contiguous')
  end subroutine
end module
