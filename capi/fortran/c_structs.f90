! Generated from the C header by scripts/fortran_bindings.py; `make bindings` updates it.
!
! The struct nbor_NAME of nbor.h is nbor_c_NAME here, since Fortran ignores case and nbor_cells
! would be NBOR_CELLS. Each starts out with its struct_size set and every other field zero.
module nbor_c_structs
  use, intrinsic :: iso_c_binding, only: c_double, c_funptr, c_int32_t, c_int64_t, c_null_funptr, &
      c_null_ptr, c_ptr
  implicit none
  private

  type, bind(c), public :: nbor_c_options
    integer(c_int64_t) :: struct_size = 216
    integer(c_int32_t) :: backend = 0
    integer(c_int32_t) :: method = 0
    integer(c_int32_t) :: threads = 0
    integer(c_int32_t) :: gpu = 0
    type(c_ptr) :: stream = c_null_ptr
    real(c_double) :: cutoff = 0
    real(c_double) :: skin = 0
    integer(c_int32_t) :: pairs = 0
    integer(c_int32_t) :: layout = 0
    integer(c_int32_t) :: outputs = 0
    integer(c_int32_t) :: sorted = 0
    integer(c_int32_t) :: inclusive = 0
    integer(c_int32_t) :: index_base = 0
    integer(c_int32_t) :: self_pairs = 0
    integer(c_int32_t) :: ghost_rows = 0
    integer(c_int32_t) :: radius_rule = 0
    integer(c_int32_t) :: type_count = 0
    real(c_double) :: radius_scale = 0
    type(c_ptr) :: type_cutoffs = c_null_ptr
    integer(c_int32_t) :: exclusion_actions(3) = 0
    integer(c_int32_t) :: trim = 0
    real(c_double) :: trim_skin = 0
    integer(c_int64_t) :: max_bytes = 0
    real(c_double) :: headroom = 0
    real(c_double) :: cell_size = 0
    integer(c_int32_t) :: group_size = 0
    integer(c_int32_t) :: block_size = 0
    integer(c_int32_t) :: instruction_set = 0
    integer(c_int32_t) :: sparse_cells = 0
    integer(c_int32_t) :: time_gpu_phases = 0
    integer(c_int32_t) :: leaf_size = 0
    integer(c_int32_t) :: refits = 0
    integer(c_int32_t) :: nearest = 0
    integer(c_int32_t) :: tile_rows = 0
    integer(c_int32_t) :: tile_columns = 0
    integer(c_int64_t) :: reserved_entries = 0
    type(c_funptr) :: should_stop = c_null_funptr
    type(c_ptr) :: stop_data = c_null_ptr
  end type

  type, bind(c), public :: nbor_c_system
    integer(c_int64_t) :: struct_size = 312
    integer(c_int64_t) :: count = 0
    integer(c_int64_t) :: ghost_count = 0
    type(c_ptr) :: positions = c_null_ptr
    type(c_ptr) :: positions_y = c_null_ptr
    type(c_ptr) :: positions_z = c_null_ptr
    integer(c_int64_t) :: position_stride = 0
    integer(c_int32_t) :: precision = 0
    integer(c_int32_t) :: memory = 0
    integer(c_int32_t) :: dimensions = 0
    integer(c_int32_t) :: periodic(3) = 0
    ! cell(:, 1) is what C calls cell[0].
    real(c_double) :: cell(3, 3) = 0
    type(c_ptr) :: cell_array = c_null_ptr
    type(c_ptr) :: tags = c_null_ptr
    integer(c_int64_t) :: tag_stride = 0
    type(c_ptr) :: radii = c_null_ptr
    integer(c_int64_t) :: radius_stride = 0
    integer(c_int32_t) :: tag_bytes = 0
    integer(c_int32_t) :: radius_bytes = 0
    type(c_ptr) :: types = c_null_ptr
    integer(c_int64_t) :: type_stride = 0
    type(c_ptr) :: bodies = c_null_ptr
    integer(c_int64_t) :: body_stride = 0
    type(c_ptr) :: exclusions = c_null_ptr
    type(c_ptr) :: exclusion_offsets = c_null_ptr
    type(c_ptr) :: exclusion_levels = c_null_ptr
    integer(c_int64_t) :: exclusion_stride = 0
    type(c_ptr) :: exclusion_counts = c_null_ptr
    integer(c_int64_t) :: exclusion_count_stride = 0
    integer(c_int32_t) :: exclusion_counts_per_row = 0
    integer(c_int32_t) :: subdomain = 0
    integer(c_int64_t) :: system_count = 0
    type(c_ptr) :: system_offsets = c_null_ptr
    type(c_ptr) :: periodic_array = c_null_ptr
  end type

  type, bind(c), public :: nbor_c_list
    integer(c_int64_t) :: struct_size = 168
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: entries = 0
    type(c_ptr) :: counts = c_null_ptr
    type(c_ptr) :: total_counts = c_null_ptr
    type(c_ptr) :: offsets = c_null_ptr
    integer(c_int64_t) :: stride = 0
    integer(c_int64_t) :: slots = 0
    integer(c_int64_t) :: longest_row = 0
    integer(c_int64_t) :: row_width = 0
    type(c_ptr) :: neighbors = c_null_ptr
    type(c_ptr) :: shifts = c_null_ptr
    type(c_ptr) :: vectors = c_null_ptr
    type(c_ptr) :: distances = c_null_ptr
    type(c_ptr) :: row_indices = c_null_ptr
    type(c_ptr) :: images = c_null_ptr
    type(c_ptr) :: image_vectors = c_null_ptr
    integer(c_int32_t) :: precision = 0
    integer(c_int32_t) :: memory = 0
    type(c_ptr) :: status = c_null_ptr
    integer(c_int64_t) :: generation = 0
    type(c_ptr) :: row_order = c_null_ptr
  end type

  type, bind(c), public :: nbor_c_tiles
    integer(c_int64_t) :: struct_size = 152
    integer(c_int32_t) :: tile_rows = 0
    integer(c_int32_t) :: tile_columns = 0
    integer(c_int64_t) :: particles = 0
    integer(c_int64_t) :: places = 0
    type(c_ptr) :: order = c_null_ptr
    type(c_ptr) :: wraps = c_null_ptr
    integer(c_int64_t) :: clusters = 0
    integer(c_int64_t) :: tiles = 0
    integer(c_int64_t) :: slots = 0
    type(c_ptr) :: counts = c_null_ptr
    type(c_ptr) :: offsets = c_null_ptr
    type(c_ptr) :: neighbors = c_null_ptr
    type(c_ptr) :: masks = c_null_ptr
    type(c_ptr) :: shifts = c_null_ptr
    type(c_ptr) :: images = c_null_ptr
    type(c_ptr) :: image_vectors = c_null_ptr
    integer(c_int32_t) :: precision = 0
    integer(c_int32_t) :: memory = 0
    type(c_ptr) :: status = c_null_ptr
    integer(c_int64_t) :: generation = 0
  end type

  type, bind(c), public :: nbor_c_packing
    integer(c_int64_t) :: struct_size = 48
    integer(c_int32_t) :: memory = 0
    integer(c_int32_t) :: components = 0
    integer(c_int32_t) :: precision = 0
    integer(c_int32_t) :: packed_precision = 0
    type(c_ptr) :: array = c_null_ptr
    integer(c_int64_t) :: stride = 0
    type(c_ptr) :: packed = c_null_ptr
  end type

  type, bind(c), public :: nbor_c_analysis
    integer(c_int64_t) :: struct_size = 72
    type(c_ptr) :: results = c_null_ptr
    integer(c_int64_t) :: capacity = 0
    integer(c_int32_t) :: two_sets = 0
    integer(c_int32_t) :: type_count = 0
    type(c_ptr) :: types = c_null_ptr
    type(c_ptr) :: source_types = c_null_ptr
    type(c_ptr) :: edges = c_null_ptr
    integer(c_int64_t) :: bins = 0
    integer(c_int64_t) :: clusters = 0
  end type

  type, bind(c), public :: nbor_c_export_target
    integer(c_int64_t) :: struct_size = 144
    integer(c_int32_t) :: memory = 0
    integer(c_int32_t) :: layout = 0
    integer(c_int32_t) :: index_bytes = 0
    integer(c_int32_t) :: leading_words = 0
    integer(c_int64_t) :: pitch = 0
    integer(c_int64_t) :: capacity = 0
    integer(c_int64_t) :: fill = 0
    type(c_ptr) :: neighbors = c_null_ptr
    type(c_ptr) :: row_indices = c_null_ptr
    type(c_ptr) :: shifts = c_null_ptr
    type(c_ptr) :: vectors = c_null_ptr
    type(c_ptr) :: distances = c_null_ptr
    type(c_ptr) :: counts = c_null_ptr
    type(c_ptr) :: total_counts = c_null_ptr
    type(c_ptr) :: offsets = c_null_ptr
    integer(c_int64_t) :: needed_pitch = 0
    integer(c_int64_t) :: needed_capacity = 0
    type(c_ptr) :: reverse = c_null_ptr
    type(c_ptr) :: entries = c_null_ptr
  end type

  type, bind(c), public :: nbor_c_cells
    integer(c_int64_t) :: struct_size = 248
    integer(c_int64_t) :: particles = 0
    integer(c_int64_t) :: owned = 0
    type(c_ptr) :: order = c_null_ptr
    type(c_ptr) :: places = c_null_ptr
    type(c_ptr) :: owned_order = c_null_ptr
    type(c_ptr) :: wraps = c_null_ptr
    integer(c_int64_t) :: grid(3) = 0
    real(c_double) :: origin(3) = 0
    ! axes(:, 1) is what C calls axes[0].
    real(c_double) :: axes(3, 3) = 0
    real(c_double) :: cell_size(3) = 0
    integer(c_int64_t) :: occupied = 0
    type(c_ptr) :: coordinates = c_null_ptr
    type(c_ptr) :: starts = c_null_ptr
    type(c_ptr) :: neighbor_offsets = c_null_ptr
    type(c_ptr) :: neighbor_cells = c_null_ptr
    type(c_ptr) :: neighbor_shifts = c_null_ptr
  end type

  type, bind(c), public :: nbor_c_tree_request
    integer(c_int64_t) :: struct_size = 72
    type(c_ptr) :: masses = c_null_ptr
    integer(c_int64_t) :: mass_stride = 0
    type(c_ptr) :: softenings = c_null_ptr
    integer(c_int64_t) :: softening_stride = 0
    integer(c_int32_t) :: real_bytes = 0
    integer(c_int32_t) :: leaf_size = 0
    integer(c_int32_t) :: group_size = 0
    integer(c_int32_t) :: refit = 0
    real(c_double) :: theta = 0
    integer(c_int32_t) :: skip_interactions = 0
    integer(c_int32_t) :: reserved = 0
  end type

  type, bind(c), public :: nbor_c_tree
    integer(c_int64_t) :: struct_size = 232
    integer(c_int64_t) :: particles = 0
    type(c_ptr) :: order = c_null_ptr
    real(c_double) :: bounds(6) = 0
    integer(c_int64_t) :: nodes = 0
    integer(c_int64_t) :: levels = 0
    type(c_ptr) :: level_starts = c_null_ptr
    type(c_ptr) :: first_children = c_null_ptr
    type(c_ptr) :: child_counts = c_null_ptr
    type(c_ptr) :: starts = c_null_ptr
    type(c_ptr) :: ends = c_null_ptr
    type(c_ptr) :: masses = c_null_ptr
    type(c_ptr) :: centers = c_null_ptr
    type(c_ptr) :: moments = c_null_ptr
    type(c_ptr) :: boxes = c_null_ptr
    type(c_ptr) :: softenings = c_null_ptr
    type(c_ptr) :: opening_radii = c_null_ptr
    integer(c_int64_t) :: groups = 0
    type(c_ptr) :: group_starts = c_null_ptr
    type(c_ptr) :: group_boxes = c_null_ptr
    type(c_ptr) :: accepted_offsets = c_null_ptr
    type(c_ptr) :: accepted_nodes = c_null_ptr
    type(c_ptr) :: opened_offsets = c_null_ptr
    type(c_ptr) :: opened_leaves = c_null_ptr
  end type

  type, bind(c), public :: nbor_c_reordering
    integer(c_int64_t) :: struct_size = 80
    integer(c_int64_t) :: count = 0
    integer(c_int64_t) :: element_bytes = 0
    integer(c_int32_t) :: memory = 0
    integer(c_int32_t) :: operation = 0
    type(c_ptr) :: from = c_null_ptr
    type(c_ptr) :: to = c_null_ptr
    type(c_ptr) :: source = c_null_ptr
    integer(c_int64_t) :: source_stride = 0
    type(c_ptr) :: destination = c_null_ptr
    integer(c_int64_t) :: destination_stride = 0
  end type

  type, bind(c), public :: nbor_c_statistics
    integer(c_int64_t) :: struct_size = 256
    integer(c_int32_t) :: backend = 0
    integer(c_int32_t) :: method = 0
    integer(c_int32_t) :: instruction_set = 0
    integer(c_int32_t) :: lanes = 0
    integer(c_int32_t) :: threads = 0
    integer(c_int32_t) :: group_size = 0
    integer(c_int32_t) :: block_size = 0
    integer(c_int32_t) :: sparse_cells = 0
    integer(c_int64_t) :: grid(3) = 0
    real(c_double) :: cell_size(3) = 0
    integer(c_int64_t) :: candidates = 0
    integer(c_int64_t) :: entries = 0
    real(c_double) :: seconds(0:7) = 0
    integer(c_int64_t) :: builds = 0
    integer(c_int64_t) :: reuses = 0
    integer(c_int64_t) :: trims = 0
    integer(c_int64_t) :: regrowths = 0
    integer(c_int64_t) :: allocations = 0
    integer(c_int64_t) :: host_bytes = 0
    integer(c_int64_t) :: device_bytes = 0
    integer(c_int32_t) :: leaf_size = 0
    integer(c_int32_t) :: tree_levels = 0
    integer(c_int64_t) :: tree_nodes = 0
    integer(c_int64_t) :: index_builds = 0
    integer(c_int64_t) :: refits = 0
  end type
end module
