/** @file The types that the playground and the Train page's path share. */

/** @typedef {[number, number]} Pair */
/** @typedef {{x: Pair, y: Pair}} Domain The lower and upper bounds of each axis. */
/** @typedef {Record<string, string>} Labels Translated templates, with placeholders in braces. */

/**
 * The cost over two parameters: J(θ) = minCost + ½‖R·(θ − optimum)‖².
 * @typedef {object} Surface
 * @property {[number, number, number]} root R₀₀, R₀₁ and R₁₁ of the upper-triangular R.
 * @property {Pair} optimum
 * @property {number} minCost
 */

/**
 * A descent, with one entry of `thetas` and `costs` for each frame.
 * @typedef {object} Run
 * @property {string} colour A CSS colour, or a key of the theme's `series`.
 * @property {Pair[]} thetas
 * @property {number[]} costs
 * @property {number[]} [steps] The step of each frame. By default it is the frame's index.
 * @property {boolean} [isMuted] Whether the run is drawn behind the others, and fainter.
 */

/**
 * Everything that the surface and cost panels draw.
 * @typedef {object} Scene
 * @property {Surface} surface
 * @property {Run[]} runs
 * @property {Pair[]} landmarks The values of θ that must be visible.
 * @property {[string, string]} axisTitles
 * @property {Pair} costDomain
 * @property {boolean} isLogCost
 */

/**
 * @typedef {object} Theme
 * @property {string} text
 * @property {string} background
 * @property {string} point
 * @property {number[]} lowCost The RGB channels of the surface's colour at the optimum.
 * @property {number[]} highCost The RGB channels at its edge.
 * @property {Record<string, string>} series
 * @property {string} fontFamily
 * @property {string} languageTag Selects the compact units of tick labels.
 */

/**
 * The argument of a Streamlit component's function.
 * @template Data
 * @typedef {object} Component
 * @property {ShadowRoot} parentElement
 * @property {Data} data
 * @property {(name: string, value: unknown) => void} setStateValue
 * @property {(name: string, value: unknown) => void} setTriggerValue
 */

export {};
