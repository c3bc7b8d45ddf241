;; An extism plug-in that does what titlePlan does: "ada-lovelace" gives
;; "Ada Lovelace", and a name of one word fails. It is written by hand, with no
;; language runtime, so no plug-in for this job could be much quicker.
(module
  (import "extism:host/env" "input_length" (func $input_length (result i64)))
  (import "extism:host/env" "input_load_u8" (func $input_load (param i64) (result i32)))
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "store_u8" (func $store (param i64 i32)))
  (import "extism:host/env" "output_set" (func $output_set (param i64 i64)))
  (memory (export "memory") 1)
  (func (export "title") (result i32)
    (local $n i64) (local $out i64) (local $i i64) (local $byte i32) (local $inside i32) (local $split i32)
    (local.set $n (call $input_length))
    (local.set $out (call $alloc (local.get $n)))
    (loop $next
      (if (i64.lt_u (local.get $i) (local.get $n))
        (then
          (local.set $byte (call $input_load (local.get $i)))
          (if (i32.eq (local.get $byte) (i32.const 0x2d))
            (then (local.set $byte (i32.const 0x20)) (local.set $split (i32.const 1))))
          (if (i32.lt_u (i32.sub (i32.or (local.get $byte) (i32.const 0x20)) (i32.const 0x61)) (i32.const 26))
            (then
              (local.set $byte (i32.or (i32.and (local.get $byte) (i32.const 0xdf)) (local.get $inside)))
              (local.set $inside (i32.const 0x20)))
            (else (local.set $inside (i32.const 0))))
          (call $store (i64.add (local.get $out) (local.get $i)) (local.get $byte))
          (local.set $i (i64.add (local.get $i) (i64.const 1)))
          (br $next))))
    (call $output_set (local.get $out) (local.get $n))
    (i32.eqz (local.get $split))))
