// What a kernel asks of the emulator.
#pragma once

enum Meeting { SYNC, SHUFFLE, SHUFFLE_UP, SHUFFLE_DOWN, BALLOT };

unsigned emulated_thread();
unsigned emulated_block();
void* emulated_shared_memory();
void emulated_sync_block();
// Waits for the warp's other lanes, and gives the word that each has brought.
const unsigned* emulated_meeting(Meeting purpose, unsigned word);
