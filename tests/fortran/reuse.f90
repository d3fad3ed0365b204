! check, update, trimming, tuning and what the statistics say of them.
program reuse
  use support
  implicit none

  real(real64), parameter :: skin = 0.5
  type(nbor_context) :: search
  real(real64), target :: x(3, n)

  call motion_and_strain()
  call new_cutoff()
  call trimming()
  call queued_on_the_host()
  call tuning()
  call search%free()

contains

  subroutine expect_counted(builds, reuses)
    integer, intent(in) :: builds, reuses
    type(nbor_statistics) :: statistics

    call search%get_statistics(statistics)
    call expect(statistics%builds == builds .and. statistics%reuses == reuses, 'the statistics')
  end subroutine

  subroutine motion_and_strain()
    real(real64), parameter :: strain = 1.01_real64
    logical :: stale, rebuilt

    x = points()
    call search%init(cutoff, skin)
    call search%update(x, cell, rebuilt=rebuilt)
    call expect(rebuilt, 'the first update builds')
    x = strain*x
    call search%check(nbor_system(x, strain*cell), stale)
    call search%update(nbor_system(x, strain*cell), rebuilt)
    call expect(.not. (stale .or. rebuilt), 'a small strain keeps the list')
    call expect_counted(1, 1)

    x(1, 1) = x(1, 1) + 2*skin
    call search%check(nbor_system(x, strain*cell), stale)
    call expect_counted(1, 1)
    call search%update(x, strain*cell, rebuilt=rebuilt)
    call expect(stale .and. rebuilt, 'a long move does not')
    call expect_pairs(search, pairs(x, strain*cell, range=cutoff + skin), 'the new list')

    call search%build(real(transpose(x), real32), cell, particle_dim=1)
    call search%update(real(transpose(x), real32), cell, particle_dim=1, rebuilt=rebuilt)
    call expect(.not. rebuilt, 'real32 x(n, 3)')
  end subroutine

  subroutine new_cutoff()
    type(nbor_options) :: options

    x = points()
    call search%set_cutoff(1.0_real64)
    call search%update(x, cell)
    call expect_pairs(search, pairs(range=1 + skin), 'set_cutoff keeps the skin')
    call search%set_cutoff(cutoff, 0.0_real64)
    options = search%options()
    options%pairs = NBOR_HALF
    call search%set_options(options)
    call search%update(x, cell)
    call expect(all(listed(search) + transpose(listed(search)) == pairs()), 'set_options')
  end subroutine

  subroutine trimming()
    type(nbor_list) :: outer

    call search%init(nbor_options(cutoff, skin, trim=.true.))
    call search%build(x, cell)
    call expect_pairs(search, pairs(), 'the inner list')
    call search%get(outer, outer=.true.)
    call expect(all(outer%counts == sum(pairs(range=cutoff + skin), 1)), 'the outer list')
  end subroutine

  subroutine queued_on_the_host()
    call search%init(cutoff, skin)
    call search%build(x, cell)
    call search%enqueue(nbor_system(x, cell))
    call search%wait()
    call expect_counted(1, 1)
    call search%enqueue(nbor_system(x, cell), force=.true.)
    call search%wait()
    call expect_counted(2, 1)
  end subroutine

  subroutine tuning()
    type(nbor_options) :: options
    type(nbor_statistics) :: statistics

    call search%init(nbor_options(cutoff, group_size=1))
    call search%autotune(nbor_system(x, cell))
    call expect_pairs(search, pairs(), 'autotune leaves a list')
    options = search%options()
    call search%get_statistics(statistics)
    ! Timing decides which size wins, and 0, which leaves the choice to each build, may.
    call expect(any(options%group_size == [0, statistics%group_size]), 'the options are tuned')
    call expect(statistics%seconds(NBOR_PHASE_SEARCH) > 0 .and. &
                lbound(statistics%seconds, 1) == NBOR_PHASE_CHECK, 'phases index the seconds')
  end subroutine
end program
