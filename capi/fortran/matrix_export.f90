! This module exports a list into a Fortran matrix, such as DL_POLY's list(-3:max, n).
module nbor_matrix_export
  use, intrinsic :: iso_c_binding
  use nbor_array_views
  use nbor_c
  use nbor_errors
  implicit none
  private
  public :: export_matrix

contains

  ! The arrays are contiguous and of one kind. counts and total_counts may not exist.
  subroutine export_matrix(context, neighbors, counts, total_counts, leading_words, fill, &
                           particle_dim, needed_width, stat, errmsg)
    type(c_ptr), intent(in) :: context
    type(array_view), intent(in) :: neighbors, counts, total_counts
    integer, intent(in), optional :: leading_words, fill, particle_dim
    integer, intent(out), optional :: needed_width
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(nbor_c_export_target) :: target
    integer(c_int64_t) :: rows, width
    integer(c_int32_t) :: status
    integer :: dim

    if (present(needed_width)) needed_width = 0
    dim = 2
    if (present(particle_dim)) dim = particle_dim
    if (dim /= 1 .and. dim /= 2) then
      call fail(NBOR_INVALID_ARGUMENT, 'particle_dim is '//trim(decimal(dim))//'; pass 1 or 2', &
                stat, errmsg)
      return
    end if
    target%layout = merge(NBOR_PADDED, NBOR_TRANSPOSED, dim == 2)
    target%index_bytes = neighbors%element_bytes
    if (present(leading_words)) target%leading_words = leading_words
    if (present(fill)) target%fill = fill

    status = measure(context, rows, width)
    if (status /= NBOR_OK) then
      call report(status, stat, errmsg)
      return
    end if
    if (present(needed_width)) needed_width = int(width)

    if (neighbors%extent(dim) < rows) then
      call too_small('neighbors', neighbors%extent(dim), rows, 'particles')
    else if (neighbors%extent(3 - dim) - target%leading_words < width) then
      call too_small('neighbors', neighbors%extent(3 - dim) - target%leading_words, width, &
                     'entries per particle')
    else if (counts%exists .and. counts%extent(1) < rows) then
      call too_small('counts', counts%extent(1), rows, 'particles')
    else if (total_counts%exists .and. total_counts%extent(1) < rows) then
      call too_small('total_counts', total_counts%extent(1), rows, 'particles')
    else
      target%pitch = neighbors%extent(1)
      target%capacity = product(neighbors%extent)
      target%neighbors = neighbors%first
      target%counts = counts%first
      target%total_counts = total_counts%first
      call report(nbor_c_export(context, target), stat, errmsg)
    end if

  contains

    subroutine too_small(name, room, needed, what)
      character(len=*), intent(in) :: name, what
      integer(c_int64_t), intent(in) :: room, needed
      call fail(NBOR_TOO_SMALL, name//' has room for '//trim(decimal(room))//' '//what// &
                ', but the list needs '//trim(decimal(needed)), stat, errmsg)
    end subroutine
  end subroutine

  ! An export without arrays gives the sizes. Unlike nbor_get, it copies no list from a GPU.
  integer(c_int32_t) function measure(context, rows, width) result(status)
    type(c_ptr), intent(in) :: context
    integer(c_int64_t), intent(out) :: rows, width
    type(nbor_c_export_target) :: query

    ! With one leading word the pitch is never 0, so the rows can be told from an empty list too.
    query = nbor_c_export_target(layout=NBOR_PADDED, leading_words=1)
    status = nbor_c_export(context, query)
    width = query%needed_pitch - 1
    rows = query%needed_capacity/max(query%needed_pitch, 1_c_int64_t)
  end function
end module
