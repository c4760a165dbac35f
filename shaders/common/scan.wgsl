// Collective operations of a one-dimensional workgroup.

import constants::WORKGROUP_SIZE;
import super::math::add_saturating;

const SCAN_ROW_SIZE: u32 = 16u;
const_assert SCAN_ROW_SIZE * SCAN_ROW_SIZE == WORKGROUP_SIZE;

var<workgroup> scan_values: array<u32, WORKGROUP_SIZE>;
var<workgroup> scan_row_sums: array<u32, SCAN_ROW_SIZE>;
var<workgroup> broadcast_slot: u32;

struct PrefixSum {
    // The sum over the threads with a lower index.
    exclusive: u32,
    total: u32,
}

// Returns thread 0's `value` as a uniform value, on which barriers may depend.
fn broadcast_value(thread_index: u32, value: u32) -> u32 {
    if thread_index == 0u {
        broadcast_slot = value;
    }
    return workgroupUniformLoad(&broadcast_slot);
}

// One thread scans each row. That needs few barriers, which dominate the cost on software adapters. Sums saturate.
fn compute_prefix_sum(thread_index: u32, value: u32) -> PrefixSum {
    scan_values[thread_index] = value;
    workgroupBarrier();
    if thread_index < SCAN_ROW_SIZE {
        var sum = 0u;
        for (var column = 0u; column < SCAN_ROW_SIZE; column++) {
            let element = scan_values[SCAN_ROW_SIZE * thread_index + column];
            scan_values[SCAN_ROW_SIZE * thread_index + column] = sum;
            sum = add_saturating(sum, element);
        }
        scan_row_sums[thread_index] = sum;
    }
    workgroupBarrier();
    var result = PrefixSum(scan_values[thread_index], 0u);
    for (var row = 0u; row < SCAN_ROW_SIZE; row++) {
        let is_earlier_row = row < thread_index / SCAN_ROW_SIZE;
        result.exclusive = add_saturating(result.exclusive, select(0u, scan_row_sums[row], is_earlier_row));
        result.total = add_saturating(result.total, scan_row_sums[row]);
    }
    workgroupBarrier();
    return result;
}
