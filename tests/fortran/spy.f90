! Sees what reaches the C API. The linker's --wrap sends three of its functions through here.
module spy
  use, intrinsic :: iso_c_binding
  use nbor_c
  implicit none
  private
  public :: spy_init, spy_free, spy_build

  integer, public :: live_contexts = 0
  type(nbor_c_options), public :: seen_options
  type(nbor_c_system), public :: seen_system

  procedure(nbor_c_init), bind(c, name='__real_nbor_init') :: real_init
  procedure(nbor_c_free), bind(c, name='__real_nbor_free') :: real_free
  procedure(nbor_c_build), bind(c, name='__real_nbor_build') :: real_build

contains

  integer(c_int32_t) function spy_init(options, context) bind(c, name='__wrap_nbor_init')
    type(nbor_c_options), intent(in) :: options
    type(c_ptr), intent(out) :: context

    seen_options = options
    spy_init = real_init(options, context)
    if (c_associated(context)) live_contexts = live_contexts + 1
  end function

  subroutine spy_free(context) bind(c, name='__wrap_nbor_free')
    type(c_ptr), value :: context

    if (c_associated(context)) live_contexts = live_contexts - 1
    call real_free(context)
  end subroutine

  integer(c_int32_t) function spy_build(context, system) bind(c, name='__wrap_nbor_build')
    type(c_ptr), value :: context
    type(nbor_c_system), intent(in) :: system

    seen_system = system
    spy_build = real_build(context, system)
  end function
end module
