! Generated from the C header by scripts/fortran_bindings.py; `make bindings` updates it.
!
! The constants and macros of nbor.h keep their names in Fortran.
module nbor_c_constants
  use, intrinsic :: iso_c_binding, only: c_int32_t
  implicit none
  private :: c_int32_t

  integer(c_int32_t), parameter :: NBOR_VERSION_MAJOR = 0
  integer(c_int32_t), parameter :: NBOR_VERSION_MINOR = 2
  integer(c_int32_t), parameter :: NBOR_VERSION_PATCH = 0
  integer(c_int32_t), parameter :: NBOR_OK = 0
  integer(c_int32_t), parameter :: NBOR_INVALID_ARGUMENT = 1
  integer(c_int32_t), parameter :: NBOR_OUT_OF_MEMORY = 2
  integer(c_int32_t), parameter :: NBOR_LIMIT_EXCEEDED = 3
  integer(c_int32_t), parameter :: NBOR_NO_DEVICE = 4
  integer(c_int32_t), parameter :: NBOR_DEVICE_ERROR = 5
  integer(c_int32_t), parameter :: NBOR_NO_LIST = 6
  integer(c_int32_t), parameter :: NBOR_TOO_SMALL = 7
  integer(c_int32_t), parameter :: NBOR_UNSUPPORTED = 8
  integer(c_int32_t), parameter :: NBOR_INTERNAL_ERROR = 9
  integer(c_int32_t), parameter :: NBOR_INTERRUPTED = 10
  integer(c_int32_t), parameter :: NBOR_AUTO = 0
  integer(c_int32_t), parameter :: NBOR_CPU = 1
  integer(c_int32_t), parameter :: NBOR_CUDA = 2
  integer(c_int32_t), parameter :: NBOR_HIP = 3
  integer(c_int32_t), parameter :: NBOR_REFERENCE = 4
  integer(c_int32_t), parameter :: NBOR_CELLS = 1
  integer(c_int32_t), parameter :: NBOR_TREE = 2
  integer(c_int32_t), parameter :: NBOR_PORTABLE = 1
  integer(c_int32_t), parameter :: NBOR_SSE4 = 2
  integer(c_int32_t), parameter :: NBOR_AVX2 = 3
  integer(c_int32_t), parameter :: NBOR_AVX512 = 4
  integer(c_int32_t), parameter :: NBOR_NEON = 5
  integer(c_int32_t), parameter :: NBOR_FULL = 0
  integer(c_int32_t), parameter :: NBOR_HALF = 1
  integer(c_int32_t), parameter :: NBOR_HALF_BY_INDEX = 2
  integer(c_int32_t), parameter :: NBOR_ROWS = 0
  integer(c_int32_t), parameter :: NBOR_CSR = 1
  integer(c_int32_t), parameter :: NBOR_PADDED = 2
  integer(c_int32_t), parameter :: NBOR_TRANSPOSED = 3
  integer(c_int32_t), parameter :: NBOR_TILES = 4
  integer(c_int32_t), parameter :: NBOR_SHIFTS = 1
  integer(c_int32_t), parameter :: NBOR_VECTORS = 2
  integer(c_int32_t), parameter :: NBOR_DISTANCES = 4
  integer(c_int32_t), parameter :: NBOR_ROW_INDICES = 8
  integer(c_int32_t), parameter :: NBOR_IMAGES = 16
  integer(c_int32_t), parameter :: NBOR_RADIUS_SUM = 1
  integer(c_int32_t), parameter :: NBOR_RADIUS_MAX = 2
  integer(c_int32_t), parameter :: NBOR_RADIUS_OWN = 3
  integer(c_int32_t), parameter :: NBOR_DROP = 0
  integer(c_int32_t), parameter :: NBOR_KEEP = 1
  integer(c_int32_t), parameter :: NBOR_MARK = 2
  integer(c_int32_t), parameter :: NBOR_MOVE_TO_END = 3
  integer(c_int32_t), parameter :: NBOR_F64 = 0
  integer(c_int32_t), parameter :: NBOR_F32 = 1
  integer(c_int32_t), parameter :: NBOR_HOST = 0
  integer(c_int32_t), parameter :: NBOR_DEVICE = 1
  integer(c_int32_t), parameter :: NBOR_OPEN = 0
  integer(c_int32_t), parameter :: NBOR_PERIODIC = 1
  integer(c_int32_t), parameter :: NBOR_THROUGH_GHOSTS = 2
  integer(c_int32_t), parameter :: NBOR_PHASE_CHECK = 0
  integer(c_int32_t), parameter :: NBOR_PHASE_INGEST = 1
  integer(c_int32_t), parameter :: NBOR_PHASE_INDEX = 2
  integer(c_int32_t), parameter :: NBOR_PHASE_SEARCH = 3
  integer(c_int32_t), parameter :: NBOR_PHASE_FINISH = 4
  integer(c_int32_t), parameter :: NBOR_IMAGE_MAX_SHIFT = 15
  integer(c_int32_t), parameter :: NBOR_IMAGE_COUNT = 29791
  integer(c_int32_t), parameter :: NBOR_COPY = 0
  integer(c_int32_t), parameter :: NBOR_ADD_F64 = 1
  integer(c_int32_t), parameter :: NBOR_ADD_F32 = 2

contains

  elemental integer(c_int32_t) function NBOR_ENTRY_INDEX(entry)
    integer(c_int32_t), intent(in) :: entry
    NBOR_ENTRY_INDEX = iand(entry, 1073741823_c_int32_t)
  end function

  elemental integer(c_int32_t) function NBOR_ENTRY_LEVEL(entry)
    integer(c_int32_t), intent(in) :: entry
    NBOR_ENTRY_LEVEL = shiftr(entry, 30_c_int32_t)
  end function

  elemental integer(c_int32_t) function NBOR_GPU(n)
    integer(c_int32_t), intent(in) :: n
    NBOR_GPU = (n + 1_c_int32_t)
  end function
end module
