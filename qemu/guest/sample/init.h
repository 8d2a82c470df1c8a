/* Code that runs once at boot, and code that could run only if it were unloaded, as in Linux. */
#ifndef SAMPLE_INIT_H
#define SAMPLE_INIT_H

#define __init __attribute__((section(".init.text"), noinline))
#define __exit __attribute__((section(".exit.text"), noinline))

typedef void (*initcall_t)(void);

/* sample.lds sorts the levels into one table. Within a level, the order is that of the link. */
#define call_from(table, function)                                                                 \
    static const initcall_t function##_entry __attribute__((used, section(table))) = function
#define early_initcall(function) call_from(".initcall1.init", function)
#define arch_initcall(function) call_from(".initcall2.init", function)
#define device_initcall(function) call_from(".initcall3.init", function)
#define late_initcall(function) call_from(".initcall4.init", function)
#define exitcall(function) call_from(".exitcall.exit", function)

#endif
