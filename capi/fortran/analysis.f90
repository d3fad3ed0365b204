! This is the part of nbor_context that sums over pairs without a list. Arrays other than the edges
! are in the system's memory.
module nbor_analyzers
  use, intrinsic :: iso_c_binding
  use nbor_c
  use nbor_errors
  use nbor_systems
  use nbor_tile_owners
  implicit none
  private

  type, extends(tile_owner), public :: analyzer
    private
    integer(c_int64_t) :: indexed = 0 ! build_index took so many particles.
  contains
    procedure :: build_index, count_neighbors, histogram, find_clusters
  end type

contains

  subroutine build_index(self, system, stat, errmsg)
    class(analyzer), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg

    self%indexed = system%c%count + system%c%ghost_count
    call report_on(system, nbor_c_build_index(self%handle(), system%c), stat, errmsg)
  end subroutine

  subroutine count_neighbors(self, system, counts, two_sets, stat, errmsg)
    class(analyzer), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    integer(c_int64_t), intent(inout), contiguous, target :: counts(:)
    logical, intent(in), optional :: two_sets
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_analysis) :: request

    request = into(counts, two_sets)
    call report_on(system, nbor_c_count_neighbors(self%handle(), system%c, request), stat, errmsg)
  end subroutine

  ! counts has the shape (bins), then with types (type of j, type of i), then in a batch (system).
  subroutine histogram(self, system, edges, counts, types, source_types, two_sets, stat, errmsg)
    class(analyzer), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    real(c_double), intent(in), contiguous, target :: edges(:)
    integer(c_int64_t), intent(inout), contiguous, target :: counts(..)
    integer(c_int32_t), intent(in), contiguous, target, optional :: types(:), source_types(:)
    logical, intent(in), optional :: two_sets
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_analysis) :: request
    character(len=80) :: mistake

    request = into(counts, two_sets)
    request%bins = size(edges, kind=c_int64_t) - 1
    if (request%bins > 0) request%edges = c_loc(edges)
    mistake = ''
    if (rank(counts) == 0) then
      mistake = 'counts must be an array'
    else if (size(counts, 1, c_int64_t) /= request%bins) then
      mistake = 'counts must have size(edges) - 1 elements along its first dimension'
    else if (present(types)) then
      if (rank(counts) >= 3) then
        if (size(counts, 2) == size(counts, 3)) request%type_count = size(counts, 2)
      end if
      if (request%type_count == 0) &
          mistake = 'with types, counts must have the shape (bins, types, types)'
      if (size(types) < system%c%count + system%c%ghost_count) mistake = 'types is too short'
      if (size(types) > 0) request%types = c_loc(types)
    end if
    if (present(source_types)) then
      if (size(source_types) < self%indexed) mistake = 'source_types is too short'
      if (size(source_types) > 0) request%source_types = c_loc(source_types)
    end if
    if (mistake /= '') then
      call fail(NBOR_INVALID_ARGUMENT, trim(mistake), stat, errmsg)
    else
      call report_on(system, nbor_c_histogram(self%handle(), system%c, request), stat, errmsg)
    end if
  end subroutine

  subroutine find_clusters(self, system, labels, clusters, stat, errmsg)
    class(analyzer), intent(inout) :: self
    type(nbor_system), intent(in) :: system
    integer(c_int64_t), intent(inout), contiguous, target :: labels(:)
    integer, intent(out), optional :: clusters
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_analysis) :: request

    request = into(labels)
    call report_on(system, nbor_c_find_clusters(self%handle(), system%c, request), stat, errmsg)
    if (present(clusters)) clusters = int(request%clusters)
  end subroutine

  type(nbor_c_analysis) function into(results, two_sets) result(request)
    integer(c_int64_t), target :: results(..)
    logical, intent(in), optional :: two_sets

    request = nbor_c_analysis(capacity=size(results, kind=c_int64_t))
    if (request%capacity > 0) request%results = c_loc(results)
    if (present(two_sets)) request%two_sets = merge(1, 0, two_sets)
  end function
end module
