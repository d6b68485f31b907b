// Sums a `Sum` across a block, without warps. The block's values lie in a square, in which a thread
// for each row sums that row, and then one thread sums the rows.
#define SUM_ROWS MIN(THREADS, 16)
#define SUM_COLUMNS (THREADS / SUM_ROWS)

// The last column has each row's total, and keeps the rows out of each other's banks.
typedef struct { Sum square[SUM_ROWS][SUM_COLUMNS + 1], total; } BlockSum;

DEVICE Sum scan_in_place(SHARED Sum* items, u32 count, u32 stride) {
    Sum sum = 0;
    UNROLL for (u32 n = 0; n < count; ++n) {
        Sum next = items[n * stride];
        items[n * stride] = sum;
        sum += next;
    }
    return sum;
}

// The sum of `own` over the threads before this one. Every thread must take part.
DEVICE Sum sum_threads_before(SHARED BlockSum* shared, Sum own) {
    SHARED Sum* row = shared->square[THREAD / SUM_COLUMNS];
    row[THREAD % SUM_COLUMNS] = own;
    sync_shared();
    if (THREAD < SUM_ROWS) shared->square[THREAD][SUM_COLUMNS] = scan_in_place(shared->square[THREAD], SUM_COLUMNS, 1);
    sync_shared();
    if (THREAD == 0) shared->total = scan_in_place((SHARED Sum*)shared + SUM_COLUMNS, SUM_ROWS, SUM_COLUMNS + 1);
    sync_shared();
    return row[SUM_COLUMNS] + row[THREAD % SUM_COLUMNS];
}
