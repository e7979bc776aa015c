package org.ndops.kotlin

/**
 * Has no instances. A vararg of it makes the parameters that follow named-only, so that an op can
 * gain optional inputs and attributes without changing the meaning of any call.
 */
class NamedArgumentsOnly private constructor()
