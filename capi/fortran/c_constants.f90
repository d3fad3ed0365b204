! The constants and macros of nbor.h, under their own names.
module nbor_c_constants
  use, intrinsic :: iso_c_binding, only: c_int32_t
  implicit none
  private :: c_int32_t

  integer(c_int32_t), parameter :: NBOR_VERSION_MAJOR = 0
  integer(c_int32_t), parameter :: NBOR_VERSION_MINOR = 1
  integer(c_int32_t), parameter :: NBOR_VERSION_PATCH = 0

  integer(c_int32_t), parameter :: NBOR_OK = 0, NBOR_INVALID_ARGUMENT = 1, &
      NBOR_OUT_OF_MEMORY = 2, NBOR_LIMIT_EXCEEDED = 3, NBOR_NO_DEVICE = 4, &
      NBOR_DEVICE_ERROR = 5, NBOR_NO_LIST = 6, NBOR_TOO_SMALL = 7, NBOR_UNSUPPORTED = 8, &
      NBOR_INTERNAL_ERROR = 9

  integer(c_int32_t), parameter :: NBOR_AUTO = 0, NBOR_CPU = 1, NBOR_CUDA = 2, NBOR_HIP = 3, &
      NBOR_REFERENCE = 4

  integer(c_int32_t), parameter :: NBOR_CELLS = 1, NBOR_TREE = 2

  integer(c_int32_t), parameter :: NBOR_PORTABLE = 1, NBOR_SSE4 = 2, NBOR_AVX2 = 3, &
      NBOR_AVX512 = 4, NBOR_NEON = 5

  integer(c_int32_t), parameter :: NBOR_FULL = 0, NBOR_HALF = 1, NBOR_HALF_BY_INDEX = 2

  integer(c_int32_t), parameter :: NBOR_ROWS = 0, NBOR_CSR = 1, NBOR_PADDED = 2, NBOR_TRANSPOSED = 3

  integer(c_int32_t), parameter :: NBOR_SHIFTS = 1, NBOR_VECTORS = 2, NBOR_DISTANCES = 4, &
      NBOR_ROW_INDICES = 8, NBOR_IMAGES = 16

  integer(c_int32_t), parameter :: NBOR_RADIUS_SUM = 1, NBOR_RADIUS_MAX = 2, NBOR_RADIUS_OWN = 3

  integer(c_int32_t), parameter :: NBOR_DROP = 0, NBOR_KEEP = 1, NBOR_MARK = 2, NBOR_MOVE_TO_END = 3

  integer(c_int32_t), parameter :: NBOR_F64 = 0, NBOR_F32 = 1

  integer(c_int32_t), parameter :: NBOR_HOST = 0, NBOR_DEVICE = 1

  integer(c_int32_t), parameter :: NBOR_OPEN = 0, NBOR_PERIODIC = 1, NBOR_THROUGH_GHOSTS = 2

  integer(c_int32_t), parameter :: NBOR_PHASE_CHECK = 0, NBOR_PHASE_INGEST = 1, &
      NBOR_PHASE_INDEX = 2, NBOR_PHASE_SEARCH = 3, NBOR_PHASE_FINISH = 4

  integer(c_int32_t), parameter :: NBOR_IMAGE_MAX_SHIFT = 15, NBOR_IMAGE_COUNT = 29791

  integer(c_int32_t), parameter :: NBOR_COPY = 0, NBOR_ADD_F64 = 1, NBOR_ADD_F32 = 2

contains

  elemental integer(c_int32_t) function NBOR_GPU(n)
    integer(c_int32_t), intent(in) :: n
    NBOR_GPU = n + 1
  end function

  elemental integer(c_int32_t) function NBOR_ENTRY_INDEX(entry)
    integer(c_int32_t), intent(in) :: entry
    NBOR_ENTRY_INDEX = ibits(entry, 0, 30)
  end function

  elemental integer(c_int32_t) function NBOR_ENTRY_LEVEL(entry)
    integer(c_int32_t), intent(in) :: entry
    NBOR_ENTRY_LEVEL = ibits(entry, 30, 2)
  end function
end module
