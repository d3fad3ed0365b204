! This is the part of nbor_context that hands out tiles, and packs arrays into their order.
module nbor_tile_owners
  use, intrinsic :: iso_c_binding
  use nbor_c
  use nbor_errors
  use nbor_handles
  use nbor_results, only: or_host, or_nothing
  use nbor_systems
  implicit none
  private

  ! This is nbor_tiles of nbor.h, whose name Fortran cannot tell from NBOR_TILES. It is valid until
  ! the context's next build, update or shrink.
  type, public :: nbor_tile_list
    integer :: tile_rows = 0, tile_columns = 0, particles = 0, clusters = 0
    integer(c_int64_t) :: places = 0, tiles = 0
    ! These show the order as rows(a, cluster) and columns(b, cluster) too.
    integer(c_int32_t), pointer, contiguous :: order(:) => null()
    integer(c_int32_t), pointer, contiguous :: rows(:, :) => null(), columns(:, :) => null()
    integer(c_int32_t), pointer, contiguous :: wraps(:, :) => null()

    ! offsets(c) is the number of slots before the tiles of row cluster c.
    integer(c_int32_t), pointer, contiguous :: counts(:) => null()
    integer(c_int64_t), pointer, contiguous :: offsets(:) => null()

    ! These arrays are indexed by slot.
    integer(c_int32_t), pointer, contiguous :: neighbors(:) => null(), masks(:) => null()
    integer(c_int32_t), pointer, contiguous :: shifts(:, :) => null()
    integer(c_int16_t), pointer, contiguous :: images(:) => null()

    ! These arrays are indexed by the values of images, which count from 0.
    real(c_double), pointer, contiguous :: image_vectors(:, :) => null()
    real(c_float), pointer, contiguous :: image_vectors32(:, :) => null()

    type(nbor_c_tiles) :: c
  contains
    procedure, non_overridable :: has_pair
  end type

  ! An array has the shape (particles) or (components, particles). Packed, it has the shape
  ! (places) or (places, components).
  type, extends(handle_owner), public :: tile_owner
  contains
    procedure :: get_tiles
    generic :: pack => pack_f64, pack_f32, pack_i32
    generic :: add_packed => add_f64, add_f32
    generic :: pack_positions => positions_f64, positions_f32
    procedure, private :: pack_f64, pack_f32, pack_i32, add_f64, add_f32
    procedure, private :: positions_f64, positions_f32
  end type

contains

  ! Returns whether the tile in this slot pairs its row a with its column b.
  elemental logical function has_pair(tiles, slot, a, b)
    class(nbor_tile_list), intent(in) :: tiles
    integer(c_int64_t), intent(in) :: slot
    integer, intent(in) :: a, b
    has_pair = btest(tiles%masks(slot), (a - 1)*tiles%tile_columns + b - 1)
  end function

  subroutine get_tiles(self, tiles, memory, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    type(nbor_tile_list), intent(out) :: tiles
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status

    status = nbor_c_get_tiles(self%handle(), or_host(memory), tiles%c)
    if (status == NBOR_OK) call point_at_arrays(tiles)
    call report(status, stat, errmsg)
  end subroutine

  subroutine point_at_arrays(tiles)
    type(nbor_tile_list), intent(inout) :: tiles
    integer(c_int64_t), parameter :: three = 3
    real(c_double), pointer, contiguous :: doubles(:, :)
    real(c_float), pointer, contiguous :: floats(:, :)
    type(nbor_c_tiles) :: c
    integer(c_int64_t) :: rows, columns

    c = tiles%c
    rows = c%tile_rows
    columns = c%tile_columns
    tiles%tile_rows = c%tile_rows
    tiles%tile_columns = c%tile_columns
    tiles%particles = int(c%particles)
    tiles%clusters = int(c%clusters)
    tiles%places = c%places
    tiles%tiles = c%tiles
    call c_f_pointer(or_nothing(c%order), tiles%order, [c%places])
    call c_f_pointer(or_nothing(c%order), tiles%rows, [rows, c%places/rows])
    call c_f_pointer(or_nothing(c%order), tiles%columns, [columns, c%places/columns])
    call c_f_pointer(or_nothing(c%counts), tiles%counts, [c%clusters])
    call c_f_pointer(or_nothing(c%offsets), tiles%offsets, [c%clusters])
    call c_f_pointer(or_nothing(c%neighbors), tiles%neighbors, [c%slots])
    call c_f_pointer(or_nothing(c%masks), tiles%masks, [c%slots])
    if (c_associated(c%wraps)) call c_f_pointer(c%wraps, tiles%wraps, [three, c%particles])
    if (c_associated(c%shifts)) call c_f_pointer(c%shifts, tiles%shifts, [three, c%slots])
    if (.not. c_associated(c%images)) return
    call c_f_pointer(c%images, tiles%images, [c%slots])
    if (c%precision == NBOR_F64) then
      call c_f_pointer(c%image_vectors, doubles, [3, NBOR_IMAGE_COUNT])
      tiles%image_vectors(1:, 0:) => doubles
    else
      call c_f_pointer(c%image_vectors, floats, [3, NBOR_IMAGE_COUNT])
      tiles%image_vectors32(1:, 0:) => floats
    end if
  end subroutine

  subroutine pack_f64(self, array, packed, memory, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: array(..)
    real(c_double), intent(inout), contiguous, target :: packed(..)
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call move(self, nbor_c_pack, array, NBOR_F64, packed, NBOR_F64, memory, stat, errmsg)
  end subroutine

  subroutine pack_f32(self, array, packed, memory, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: array(..)
    real(c_float), intent(inout), contiguous, target :: packed(..)
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call move(self, nbor_c_pack, array, NBOR_F64, packed, NBOR_F32, memory, stat, errmsg)
  end subroutine

  subroutine pack_i32(self, array, packed, memory, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    integer(c_int32_t), intent(in), contiguous, target :: array(..)
    integer(c_int32_t), intent(inout), contiguous, target :: packed(..)
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call move(self, nbor_c_pack, array, NBOR_F32, packed, NBOR_F32, memory, stat, errmsg)
  end subroutine

  subroutine add_f64(self, array, packed, memory, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    real(c_double), intent(inout), contiguous, target :: array(..)
    real(c_double), intent(in), contiguous, target :: packed(..)
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call move(self, nbor_c_add_packed, array, NBOR_F64, packed, NBOR_F64, memory, stat, errmsg)
  end subroutine

  subroutine add_f32(self, array, packed, memory, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    real(c_double), intent(inout), contiguous, target :: array(..)
    real(c_float), intent(in), contiguous, target :: packed(..)
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call move(self, nbor_c_add_packed, array, NBOR_F64, packed, NBOR_F32, memory, stat, errmsg)
  end subroutine

  subroutine move(self, call_c, array, precision, packed, packed_precision, memory, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    procedure(nbor_c_pack) :: call_c
    type(*), target :: array(..), packed(..)
    integer(c_int32_t), intent(in) :: precision, packed_precision
    integer(c_int32_t), intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_tiles) :: c
    integer(c_int64_t) :: components, particles

    if (lacks_tiles(self, or_host(memory), c, stat, errmsg)) return
    components = 1
    particles = size(array, kind=c_int64_t)
    if (rank(array) == 2) components = size(array, 1, c_int64_t)
    if (rank(array) == 2) particles = size(array, 2, c_int64_t)
    if (particles < c%particles) then
      call fail(NBOR_INVALID_ARGUMENT, 'array has '//trim(decimal(particles))// &
                ' particles along its last dimension, but the tiles have '// &
                trim(decimal(c%particles)), stat, errmsg)
    else if (fits(packed, c%places, components, stat, errmsg)) then
      if (c%particles == 0 .or. components == 0) return
      call report(call_c(self%handle(), nbor_c_packing( &
                         memory=or_host(memory), components=int(components, c_int32_t), &
                         precision=precision, packed_precision=packed_precision, &
                         array=c_loc(array), packed=c_loc(packed))), stat, errmsg)
    end if
  end subroutine

  subroutine positions_f64(self, system, packed, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    real(c_double), intent(inout), contiguous, target :: packed(:, :)
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call move_positions(self, system, packed, NBOR_F64, stat, errmsg)
  end subroutine

  subroutine positions_f32(self, system, packed, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    real(c_float), intent(inout), contiguous, target :: packed(:, :)
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call move_positions(self, system, packed, NBOR_F32, stat, errmsg)
  end subroutine

  subroutine move_positions(self, system, packed, precision, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    type(*), target :: packed(..)
    integer(c_int32_t), intent(in) :: precision
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_tiles) :: c

    if (lacks_tiles(self, system%c%memory, c, stat, errmsg)) return
    if (.not. fits(packed, c%places, 3_c_int64_t, stat, errmsg) .or. c%places == 0) return
    call report_on(system, nbor_c_pack_positions(self%handle(), system%c, precision, &
                                                 c_loc(packed)), stat, errmsg)
  end subroutine

  logical function lacks_tiles(self, memory, c, stat, errmsg)
    class(tile_owner), intent(inout) :: self
    integer(c_int32_t), intent(in) :: memory
    type(nbor_c_tiles), intent(inout) :: c
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: status

    status = nbor_c_get_tiles(self%handle(), memory, c)
    lacks_tiles = status /= NBOR_OK
    call report(status, stat, errmsg)
  end function

  logical function fits(packed, places, components, stat, errmsg)
    type(*), intent(in) :: packed(..)
    integer(c_int64_t), intent(in) :: places, components
    integer, intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg

    fits = rank(packed) > 0 .and. size(packed, kind=c_int64_t) == places*components
    if (fits) fits = size(packed, 1, c_int64_t) == places
    if (.not. fits) call fail(NBOR_INVALID_ARGUMENT, 'packed must have the shape ('// &
                              trim(decimal(places))//', '//trim(decimal(components))// &
                              '): the places, and then the components', stat, errmsg)
  end function
end module
