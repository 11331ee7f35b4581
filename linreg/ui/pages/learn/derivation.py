"""The derivation of gradient descent and the normal equations. It has no user text, so it is not escaped."""

import streamlit as st

from linreg.core.messages import Message
from linreg.ui.widgets.text import render_headline, render_markdown

# For each heading, pairs of a sentence in Markdown and the LaTeX formula that follows it.
_SECTIONS: frozendict[Message, tuple[tuple[Message, str], ...]] = frozendict(
    {
        Message("The cost function"): (
            (
                Message(
                    r"There are $m$ rows. The prediction $h$ for a row multiplies each input $x_j$ by a "
                    r"parameter $\theta_j$ and adds up the products. We let $x_0 = 1$, so that $\theta_0$ "
                    r"is the intercept."
                ),
                r"h = \theta_0 x_0 + \theta_1 x_1 + \dots + \theta_n x_n",
            ),
            (
                Message(
                    "A row's error is $h - y$, where $y$ is its actual value. The cost $J$ is half the mean "
                    "squared error. The half is only there to cancel a 2 later. The superscript $(i)$ means "
                    "row $i$."
                ),
                r"J(\theta) = \frac{1}{2m} \sum_{i=1}^{m} \left(h^{(i)} - y^{(i)}\right)^2",
            ),
        ),
        Message("The derivative, one step at a time"): (
            (
                Message(
                    r"We want to know how $J$ changes when one parameter $\theta_j$ changes and the others "
                    r"stay fixed. Take a single row, and expand its squared error."
                ),
                "(h - y)^2 = (h - y)(h - y) = h^2 - 2hy + y^2",
            ),
            (
                Message(
                    r"First, how does $h$ itself change? Only one of its terms, $\theta_j x_j$, contains "
                    r"$\theta_j$. The others are constant."
                ),
                r"\frac{\partial h}{\partial \theta_j} = 0 + \dots + x_j + \dots + 0 = x_j",
            ),
            (
                Message(
                    "Now differentiate the three terms in turn. For $h^2$, use the chain rule: the "
                    "derivative of a square, times the derivative of what is inside."
                ),
                r"\frac{\partial}{\partial \theta_j}\, h^2 = 2h \cdot \frac{\partial h}{\partial "
                r"\theta_j} = 2h\,x_j",
            ),
            (
                Message("In $-2hy$, the actual value $y$ is a fixed number, so $-2y$ is just a multiplier."),
                r"\frac{\partial}{\partial \theta_j}\, (-2hy) = -2y \cdot \frac{\partial h}{\partial "
                r"\theta_j} = -2y\,x_j",
            ),
            (
                Message(r"The last term, $y^2$, does not depend on $\theta_j$."),
                r"\frac{\partial}{\partial \theta_j}\, y^2 = 0",
            ),
            (
                Message("Add the three, and factor out the $2x_j$ that they share."),
                r"\frac{\partial}{\partial \theta_j}\, (h - y)^2 = 2h\,x_j - 2y\,x_j + 0 = 2x_j\,(h - y)",
            ),
            (
                Message(
                    "The derivative of a sum is the sum of the derivatives. So sum over the rows and divide "
                    "by $2m$."
                ),
                r"\frac{\partial J}{\partial \theta_j} = \frac{1}{2m} \sum_{i=1}^{m} 2x_j^{(i)} "
                r"\left(h^{(i)} - y^{(i)}\right)",
            ),
            (
                Message(
                    "The 2s cancel. In words: each derivative is the average of the error times that input."
                ),
                r"\frac{\partial J}{\partial \theta_j} = \frac{1}{m} \sum_{i=1}^{m} x_j^{(i)} "
                r"\left(h^{(i)} - y^{(i)}\right)",
            ),
        ),
        Message("Gradient descent"): (
            (
                Message(
                    r"The gradient points uphill, so we step the other way, in proportion to the learning "
                    r"rate $\alpha$. Start with every $\theta_j = 0$. Work out all the derivatives first, "
                    r"then change all the parameters at once."
                ),
                r"\theta_j \leftarrow \theta_j - \alpha\, \frac{\partial J}{\partial \theta_j}",
            ),
        ),
        Message("The same with vectors"): (
            (
                Message(
                    r"Stack the rows into a matrix $X$. Then $X\theta$ holds every prediction, and $X\theta "
                    "- y$ every error."
                ),
                r"J(\theta) = \frac{1}{2m}\, \lVert X\theta - y \rVert^2",
            ),
            (
                Message(
                    r"Row $j$ of $X^\top$ is input $j$ for all the rows, so multiplying by $X^\top$ does "
                    "every sum above at once."
                ),
                r"\nabla J = \frac{1}{m}\, X^\top (X\theta - y) \qquad \theta \leftarrow \theta - "
                r"\alpha\, \nabla J",
            ),
        ),
        Message("The normal equations"): (
            (
                Message(
                    "Descent comes to rest at the bottom of the bowl, where every derivative is zero. We "
                    "can ask for that point directly."
                ),
                r"\frac{1}{m}\, X^\top (X\theta - y) = 0",
            ),
            (
                Message(r"Multiply by $m$, expand the brackets, and move $X^\top y$ to the other side."),
                r"X^\top X\, \theta = X^\top y",
            ),
            (
                Message(
                    "That is one linear equation for each parameter. Solving them needs no learning rate, "
                    "no iterations and no scaling."
                ),
                r"\theta^* = (X^\top X)^{-1} X^\top y",
            ),
        ),
        Message("Why a learning rate can be too high"): (
            (
                Message(
                    r"Write $H = X^\top X / m$. The normal equations turn the gradient into $H(\theta - "
                    r"\theta^*)$, so each step multiplies the distance from the answer by a fixed matrix."
                ),
                r"\theta - \theta^* \leftarrow (I - \alpha H)\,(\theta - \theta^*)",
            ),
            (
                Message(
                    r"Along a direction in which the bowl has curvature $\lambda$ (an eigenvalue of $H$), "
                    r"that is a factor of $1 - \alpha\lambda$. It must lie between $-1$ and $1$ in every "
                    "direction, and the best rate balances the steepest against the flattest. Scaling helps "
                    "because it brings those two closer."
                ),
                r"\alpha < \frac{2}{\lambda_{\max}} \qquad \alpha^* = "
                r"\frac{2}{\lambda_{\min} + \lambda_{\max}}",
            ),
        ),
    }
)


def render_derivation() -> None:
    """Render every step of the derivation."""
    with st.container(width=780):
        for heading, steps in _SECTIONS.items():
            render_headline(heading)
            for sentence, formula in steps:
                render_markdown(sentence)
                st.latex(formula)
