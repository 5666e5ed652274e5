/* A program's process, with a channel to it, what it prints, and its notes of what it reads. */
#ifndef FW_WORKLOADS_PROGRAM_PROCESS_H
#define FW_WORKLOADS_PROGRAM_PROCESS_H

#include "model/base/arena.h"
#include "model/base/types.h"
#include "model/program/inputs.h"

typedef struct fw_process fw_process;

/* Starts a process, or returns NULL and sets errno. `arguments` ends with NULL. One turn may take
 * `patience` of real time. The process is killed when the arena is freed. */
fw_process *fw_process_start(fw_arena *arena, char *const *arguments, fw_time patience);
/* Sending and receiving return false once the process has gone, or has been silent for too long. */
bool fw_process_send(fw_process *process, const void *bytes, size_t size);
bool fw_process_receive(fw_process *process, void *bytes, size_t size);
/* This computer's time. */
int64_t fw_process_nanoseconds(const fw_process *process);
/* After a send or a receive has failed, says what became of the rank that was running, as in "rank
 * 3 was ended by the signal ..., after MPI_Recv". */
const char *fw_process_fate(fw_arena *arena, fw_process *process);
/* Lets the process end, and returns what it has printed. */
const char *fw_process_output(fw_arena *arena, fw_process *process);
/* Lets the process end, and adds the inputs that it has read. */
void fw_process_inputs(fw_arena *arena, fw_process *process, fw_program_inputs *inputs);

#endif
