#!/bin/sh
# Each planted fault must stop the program with its message. Usage: faults.sh PROGRAM
program=$1
status=0

# The program must also pass without the fault.
catches() {
    if output=$("$program" "$1" 0 2>&1); then
        output=$("$program" "$1" 1 2>&1)
        if [ $? = 70 ] && echo "$output" | tr '\n' ' ' | grep -q "$2"; then
            echo "ok      $1"
            return
        fi
    fi
    printf 'FAILED  %s\n%s\n' "$1" "$output"
    status=1
}

catches overrun 'invalid global write.* offset 256 .*kernel overrun .*thread (63, .*faults.cu:10'
catches underrun 'invalid global write of 4 bytes at offset -4 '
catches misaligned 'misaligned global write of 8 bytes'
catches shared_overrun 'invalid shared write'
catches local_overrun 'invalid local read'
catches freed 'of a freed allocation'
catches host_pointer 'not device or pinned memory'
catches host_access 'host code touched device memory'
catches long_copy "invalid copy's source of 260 bytes"
catches unwritten_global 'unwritten global memory.*thread (5, '
catches unwritten_shared 'unwritten shared memory.*thread (58, '
catches mask_without_self 'leaves out lane 0'
catches masks_differ 'deadlock.*mask 0x00000003'
catches absent_lane 'shuffle from a lane that does not take part'
catches skipped_barrier 'deadlock.*wait at barrier 0'
catches endless_wait 'deadlock: threads poll'
catches race_in_warp 'race in shared memory'
catches race_in_block 'race in shared memory'
catches race_in_word 'race in shared memory'
catches zero_divisor 'division by zero'
catches empty_grid 'illegal launch.*cudaErrorInvalidConfiguration'
catches too_much_shared 'illegal launch.*49153 bytes'
catches allocation_in_capture 'cudaMalloc during a stream capture'
catches wait_in_capture 'waited for during its capture'
catches leak 'leak: 1 allocations of 256 bytes'
catches unknown_instruction "unsupported instruction in 'sad"
catches unknown_modifier "unsupported modifier 'sat'"

exit $status
