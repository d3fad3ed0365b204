! These queries tell the loaded library's version and what it can run on.
module nbor_queries
  use, intrinsic :: iso_c_binding, only: c_int32_t, c_ptr
  use nbor_c
  use nbor_errors
  implicit none
  private
  public :: nbor_version, nbor_backend_name, nbor_instruction_set_name
  public :: nbor_query_backend, nbor_query_instruction_set, nbor_describe_gpu

contains

  function nbor_version() result(text)
    character(len=:), allocatable :: text
    call from_c_string(nbor_c_version(), text)
  end function

  function nbor_backend_name(backend) result(text)
    integer(c_int32_t), intent(in) :: backend
    character(len=:), allocatable :: text
    call from_c_string(nbor_c_backend_name(backend), text)
  end function

  function nbor_instruction_set_name(instruction_set) result(text)
    integer(c_int32_t), intent(in) :: instruction_set
    character(len=:), allocatable :: text
    call from_c_string(nbor_c_instruction_set_name(instruction_set), text)
  end function

  subroutine nbor_query_backend(backend, devices, stat, errmsg)
    integer(c_int32_t), intent(in) :: backend
    integer(c_int32_t), intent(out), optional :: devices
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_query_backend(backend, devices), stat, errmsg)
  end subroutine

  subroutine nbor_query_instruction_set(instruction_set, stat, errmsg)
    integer(c_int32_t), intent(in) :: instruction_set
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(nbor_c_query_instruction_set(instruction_set), stat, errmsg)
  end subroutine

  subroutine nbor_describe_gpu(backend, gpu, description, stat, errmsg)
    integer(c_int32_t), intent(in) :: backend, gpu
    character(len=:), allocatable, intent(out) :: description
    integer, intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(c_ptr) :: text

    call report(nbor_c_describe_gpu(backend, gpu, text), stat, errmsg)
    call from_c_string(text, description)
  end subroutine
end module
