! This module adds per-particle arrays other than the positions to an nbor_system.
module nbor_system_arrays
  use, intrinsic :: iso_c_binding
  use nbor_array_views
  use nbor_c
  use nbor_errors
  use nbor_systems
  implicit none
  private
  public :: nbor_set_tags, nbor_set_radii, nbor_set_types, nbor_set_bodies, nbor_set_exclusions
  public :: nbor_set_masses, nbor_set_softenings

  interface nbor_set_tags
    module procedure tags_i32, tags_i64
  end interface

  interface nbor_set_radii
    module procedure radii_f32, radii_f64
  end interface

  interface nbor_set_masses
    module procedure masses_f32, masses_f64
  end interface

  interface nbor_set_softenings
    module procedure softenings_f32, softenings_f64
  end interface

  interface nbor_set_exclusions
    module procedure counted_rows_i32, counted_rows_i64, leveled_rows_i32, leveled_rows_i64
    module procedure csr_i32, csr_i64
  end interface

contains

  subroutine tags_i32(system, tags)
    type(nbor_system), intent(inout) :: system
    integer(c_int32_t), pointer, intent(in) :: tags(:)
    call place_tags(system, view_of(tags))
  end subroutine

  subroutine tags_i64(system, tags)
    type(nbor_system), intent(inout) :: system
    integer(c_int64_t), pointer, intent(in) :: tags(:)
    call place_tags(system, view_of(tags))
  end subroutine

  subroutine radii_f32(system, radii)
    type(nbor_system), intent(inout) :: system
    real(c_float), pointer, intent(in) :: radii(:)
    call place_radii(system, view_of(radii))
  end subroutine

  subroutine radii_f64(system, radii)
    type(nbor_system), intent(inout) :: system
    real(c_double), pointer, intent(in) :: radii(:)
    call place_radii(system, view_of(radii))
  end subroutine

  subroutine masses_f32(system, masses)
    type(nbor_system), intent(inout) :: system
    real(c_float), pointer, intent(in) :: masses(:)
    call place_masses(system, view_of(masses))
  end subroutine

  subroutine masses_f64(system, masses)
    type(nbor_system), intent(inout) :: system
    real(c_double), pointer, intent(in) :: masses(:)
    call place_masses(system, view_of(masses))
  end subroutine

  subroutine softenings_f32(system, softenings)
    type(nbor_system), intent(inout) :: system
    real(c_float), pointer, intent(in) :: softenings(:)
    call place_softenings(system, view_of(softenings))
  end subroutine

  subroutine softenings_f64(system, softenings)
    type(nbor_system), intent(inout) :: system
    real(c_double), pointer, intent(in) :: softenings(:)
    call place_softenings(system, view_of(softenings))
  end subroutine

  subroutine nbor_set_types(system, types)
    type(nbor_system), intent(inout) :: system
    integer(c_int32_t), pointer, intent(in) :: types(:)
    type(array_view) :: view

    view = view_of(types)
    call check_per_particle(system, view, 'types')
    system%c%types = view%first
    system%c%type_stride = view%stride(1)
  end subroutine

  subroutine nbor_set_bodies(system, bodies)
    type(nbor_system), intent(inout) :: system
    integer(c_int32_t), pointer, intent(in) :: bodies(:)
    type(array_view) :: view

    view = view_of(bodies)
    call check_per_particle(system, view, 'bodies')
    system%c%bodies = view%first
    system%c%body_stride = view%stride(1)
  end subroutine

  subroutine counted_rows_i32(system, exclusions, counts)
    type(nbor_system), intent(inout) :: system
    integer(c_int32_t), pointer, intent(in) :: exclusions(:, :)
    integer(c_int32_t), pointer, intent(in) :: counts(:)
    call place_rows(system, view_of(exclusions), view_of(counts), 1)
  end subroutine

  subroutine leveled_rows_i32(system, exclusions, counts)
    type(nbor_system), intent(inout) :: system
    integer(c_int32_t), pointer, intent(in) :: exclusions(:, :)
    integer(c_int32_t), pointer, intent(in) :: counts(:, :)
    call place_rows(system, view_of(exclusions), view_of(counts), 2)
  end subroutine

  subroutine csr_i32(system, exclusions, offsets, levels)
    type(nbor_system), intent(inout) :: system
    integer(c_int32_t), pointer, intent(in) :: exclusions(:)
    integer(c_int64_t), pointer, intent(in) :: offsets(:)
    integer(c_int32_t), pointer, intent(in), optional :: levels(:)

    call place_csr(system, view_of(exclusions), view_of(offsets))
    if (present(levels)) call place_levels(system, view_of(levels), view_of(exclusions))
  end subroutine

  subroutine counted_rows_i64(system, exclusions, counts)
    type(nbor_system), intent(inout) :: system
    integer(c_int64_t), pointer, intent(in) :: exclusions(:, :)
    integer(c_int32_t), pointer, intent(in) :: counts(:)
    call place_rows(system, view_of(exclusions), view_of(counts), 1)
  end subroutine

  subroutine leveled_rows_i64(system, exclusions, counts)
    type(nbor_system), intent(inout) :: system
    integer(c_int64_t), pointer, intent(in) :: exclusions(:, :)
    integer(c_int32_t), pointer, intent(in) :: counts(:, :)
    call place_rows(system, view_of(exclusions), view_of(counts), 2)
  end subroutine

  subroutine csr_i64(system, exclusions, offsets, levels)
    type(nbor_system), intent(inout) :: system
    integer(c_int64_t), pointer, intent(in) :: exclusions(:)
    integer(c_int64_t), pointer, intent(in) :: offsets(:)
    integer(c_int32_t), pointer, intent(in), optional :: levels(:)

    call place_csr(system, view_of(exclusions), view_of(offsets))
    if (present(levels)) call place_levels(system, view_of(levels), view_of(exclusions))
  end subroutine

  subroutine place_tags(system, tags)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: tags

    call check_per_particle(system, tags, 'tags')
    call set_tag_bytes(system, tags, system%c%exclusions)
    system%c%tags = tags%first
    system%c%tag_stride = tags%stride(1)
  end subroutine

  subroutine place_radii(system, radii)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: radii

    call check_per_particle(system, radii, 'radii')
    system%c%radii = radii%first
    system%c%radius_stride = radii%stride(1)
    system%c%radius_bytes = radii%element_bytes
  end subroutine

  subroutine place_masses(system, masses)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: masses

    call check_per_particle(system, masses, 'masses')
    call set_real_bytes(system, masses, system%gravity%softenings)
    system%gravity%masses = masses%first
    system%gravity%mass_stride = masses%stride(1)
  end subroutine

  subroutine place_softenings(system, softenings)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: softenings

    call check_per_particle(system, softenings, 'softenings')
    call set_real_bytes(system, softenings, system%gravity%masses)
    system%gravity%softenings = softenings%first
    system%gravity%softening_stride = softenings%stride(1)
  end subroutine

  ! Masses and softenings share one width. other is the one of the two that is not being set.
  subroutine set_real_bytes(system, view, other)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: view
    type(c_ptr), value :: other

    if (c_associated(other) .and. system%gravity%real_bytes /= view%element_bytes) &
        call reject(system, 'masses and softenings differ in kind; make both real32 or both real64')
    system%gravity%real_bytes = view%element_bytes
  end subroutine

  ! Particles run along count_dim: dimension 1 of counts(n), and 2 of counts(3, n).
  subroutine place_rows(system, exclusions, counts, count_dim)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: exclusions, counts
    integer, intent(in) :: count_dim

    call check_array(system, exclusions, 'exclusions', 2, system%c%count)
    call check_array(system, counts, 'counts', count_dim, system%c%count)
    call check_packed(system, exclusions, 'a column of exclusions')
    if (count_dim == 2) then
      call check_packed(system, counts, 'a column of counts')
      if (counts%extent(1) /= 3) call reject(system, 'counts has '// &
          trim(decimal(counts%extent(1)))//' totals per particle; pass counts(n) or counts(3, n)')
    end if
    call replace_exclusions(system, exclusions)
    if (.not. c_associated(exclusions%first)) return
    ! A lone column has no stride of its own.
    system%c%exclusion_stride = max(exclusions%stride(2), &
                                    exclusions%extent(1)*exclusions%element_bytes)
    system%c%exclusion_counts = counts%first
    if (counts%extent(count_dim) > 1) system%c%exclusion_count_stride = counts%stride(count_dim)
    system%c%exclusion_counts_per_row = merge(3, 1, count_dim == 2)
  end subroutine

  subroutine place_csr(system, exclusions, offsets)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: exclusions, offsets
    integer(c_int64_t), pointer :: starts(:)
    integer(c_int64_t) :: used

    call check_array(system, offsets, 'offsets', 1, system%c%count + 1)
    call check_packed(system, offsets, 'offsets')
    used = 0
    if (system%c%memory == NBOR_HOST .and. .not. is_rejected(system)) then
      call c_f_pointer(offsets%first, starts, [system%c%count + 1])
      used = starts(system%c%count + 1)
      if (starts(1) /= 0) call reject(system, 'offsets starts at '//trim(decimal(starts(1)))// &
                                      '; offsets count from 0')
    end if
    call check_array(system, exclusions, 'exclusions', 1, used)
    call check_packed(system, exclusions, 'exclusions')
    call replace_exclusions(system, exclusions)
    if (c_associated(exclusions%first)) system%c%exclusion_offsets = offsets%first
  end subroutine

  subroutine place_levels(system, levels, exclusions)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: levels, exclusions

    call check_array(system, levels, 'levels', 1, exclusions%extent(1))
    call check_packed(system, levels, 'levels')
    if (c_associated(exclusions%first)) system%c%exclusion_levels = levels%first
  end subroutine

  subroutine replace_exclusions(system, exclusions)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: exclusions

    call set_tag_bytes(system, exclusions, system%c%tags)
    system%c%exclusions = exclusions%first
    system%c%exclusion_offsets = c_null_ptr
    system%c%exclusion_levels = c_null_ptr
    system%c%exclusion_stride = 0
    system%c%exclusion_counts = c_null_ptr
    system%c%exclusion_count_stride = 0
    system%c%exclusion_counts_per_row = 0
  end subroutine

  ! Tags and exclusions share one width. other is the one of the two that is not being set.
  subroutine set_tag_bytes(system, view, other)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: view
    type(c_ptr), value :: other

    if (c_associated(other) .and. system%c%tag_bytes /= view%element_bytes) &
        call reject(system, 'tags and exclusions differ in kind; make both int32 or both int64')
    system%c%tag_bytes = view%element_bytes
  end subroutine

  subroutine check_per_particle(system, view, name)
    type(nbor_system), intent(inout) :: system
    type(array_view), intent(in) :: view
    character(len=*), intent(in) :: name
    call check_array(system, view, name, 1, system%c%count + system%c%ghost_count)
  end subroutine
end module
