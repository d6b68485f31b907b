// Without lock-step, each thread is a warp of its own.
#define sync_warp()
#define shuffle_word(word, lane) (word)
#define shuffle_word_up(word, by) (word)
#define shuffle_word_down(word, by) (word)
#define ballot(vote) ((u32)((vote) != 0))
